import { useState } from 'react'
import { sessionList, Spinner, useEvent } from '../../frame'
import { t } from '../strings'

interface Step {
  task: string
  workspace: string
  done: number
  total: number
}

/** A spinner, with a count once the server reports one for this session's workspace. */
export function Progress({ sessionId, label }: { sessionId: string; label: string }) {
  const [step, setStep] = useState<Step>()
  useEvent<Step>('progress', reported => {
    if (reported.task !== 'clean-up' && reported.workspace === sessionList().getSnapshot().byId[sessionId]?.cwd) setStep(reported)
  })
  return (
    <>
      <Spinner />
      {label} {!!step?.total && t('progress', { done: step.done, total: step.total })}
    </>
  )
}
