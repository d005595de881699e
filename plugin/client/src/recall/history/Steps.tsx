/** A message's steps in History, and the files that each changed. */

import { useEffect } from 'react'
import { type Answered, Icon, noticeText, useQuery } from '../../frame'
import { ask } from '../actions'
import { LineCounts } from '../diff/DiffView'
import { OutsideTag, Path } from '../diff/Path'
import { aboutStep, toolsOf } from '../question'
import { t } from '../strings'
import type { Items, Step } from '../wire'
import type { Row } from './rows'

const NEWS = ['steps.changed', 'checkpoints.changed']

interface WatchProps {
  sessionId: string
  messageId: string
  onAnswer(answer: Answered<Items<Step>>): void
}

/** It is apart from the message's row, which the list does not draw once it is out of view. */
export function StepsWatch({ sessionId, messageId, onAnswer }: WatchProps) {
  const answer = useQuery<Items<Step>>('steps/list', { sessionId, messageId }, NEWS)
  useEffect(() => onAnswer(answer), [answer])
  return null
}

export function StepRow({ sessionId, step }: { sessionId: string; step: Step }) {
  const { number, summary, state, reason, changed } = step
  const question = aboutStep(sessionId, step)
  return (
    <div className="tb-step" role="group" aria-label={t('step', { number })}>
      <span className="tb-step-number">{number}</span>
      <span className="tb-step-tools tb-clip">{toolsOf(step)}</span>
      <span className="tb-clip tb-grow" title={summary}>
        {summary}
      </span>
      {state === 'pending' && <span className="tb-row-note">{t('pending')}</span>}
      {state === 'failed' && (
        <span className="tb-failed" title={reason ? noticeText(reason) : undefined}>
          {t('noCheckpoint')}
        </span>
      )}
      {state === 'ready' && changed > 0 && (
        <button type="button" className="tb-link" onClick={() => ask({ ...question, only: true })}>
          {t('scope.only')}
        </button>
      )}
      <button type="button" className="tb-link" onClick={() => ask(question)}>
        {t('backToHere')}
      </button>
    </div>
  )
}

export function StepFile({ row: { change, diff, open }, toggle }: { row: Extract<Row, { type: 'file' }>; toggle(): void }) {
  return (
    <div className="tb-row tb-row-file" onKeyDown={({ key }) => key === (open ? 'ArrowLeft' : 'ArrowRight') && toggle()}>
      <button type="button" aria-expanded={open} onClick={toggle}>
        <Path path={change.path} />
        <OutsideTag path={change.path} />
        <span className="tb-grow" />
        <LineCounts diff={diff} />
        <span className="tb-row-note" data-action={change.action}>
          {t(`did.${change.action}`)}
        </span>
        <Icon name={open ? 'ChevronDown' : 'ChevronRight'} size={12} />
      </button>
    </div>
  )
}
