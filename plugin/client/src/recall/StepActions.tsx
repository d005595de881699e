/** "Back to here" on each of the agent's tool rows. The server is asked for the step only once it is pressed. */

import { memo, useRef } from 'react'
import { createPortal } from 'react-dom'
import { call, callIdOf, currentSession, sessionList, toastError, useHostList, useLocale, useToolRows } from '../frame'
import { ask } from './actions'
import { RecallIcon } from './icons'
import { useOffered } from './offered'
import { aboutStep } from './question'
import { t } from './strings'
import type { Step } from './wire'

const BackToHere = memo(function BackToHere({ sessionId, row }: { sessionId: string; row: HTMLElement }) {
  useLocale()
  // Not `disabled`, which would lose the focus that the dialog gives back.
  const finding = useRef(false)

  async function open() {
    if (finding.current) return
    finding.current = true
    await call<Step>('steps/find', { sessionId, callId: callIdOf(row) }).then(step => ask(aboutStep(sessionId, step)), toastError)
    finding.current = false
  }

  return createPortal(
    <button type="button" className="tb-back-to-here" onClick={open}>
      <RecallIcon />
      {t('backToHere')}
    </button>,
    row,
  )
})

const OnEachRow = memo(function OnEachRow({ sessionId }: { sessionId: string }) {
  return useToolRows().map(row => <BackToHere key={callIdOf(row)} sessionId={sessionId} row={row} />)
})

export function StepActions() {
  useHostList(sessionList())
  const sessionId = currentSession()
  return useOffered(sessionId ?? '') && sessionId ? <OnEachRow sessionId={sessionId} /> : null
}
