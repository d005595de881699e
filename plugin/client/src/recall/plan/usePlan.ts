/** Keeps a plan in step with the person's choices: each choice is a new preview. */

import { useEffect, useMemo, useRef, useState } from 'react'
import { call, errorCode, errorText } from '../../frame'
import type { Question } from '../question'
import type { Plan, Scope } from '../wire'
import { isLoss } from './Lasting'
import { chosenPaths, EVERYTHING, isWhole, narrowing, type Selection, withPaths } from './selection'

/** `only` is the files of just that message or step. */
export type Reach = Scope | 'only'

type Asking = (signal: AbortSignal) => Promise<Plan | undefined>

interface Previewed {
  asking: Asking
  plan?: Plan
  failure?: unknown
}

/** The last answer, which may still be to an earlier request. A new function is a new request. */
function usePreview(asking: Asking | undefined): Previewed | undefined {
  const [previewed, setPreviewed] = useState<Previewed>()
  useEffect(() => {
    if (!asking) return
    const superseded = new AbortController()
    asking(superseded.signal)
      .then(plan => plan && { plan }, failure => ({ failure }))
      .then(answer => answer && !superseded.signal.aborted && setPreviewed({ asking, ...answer }))
    return () => superseded.abort()
  }, [asking])
  return previewed
}

export function usePlan({ purpose, sessionId, target, text, only }: Question) {
  // An undo has the scope of what it undoes, which the server knows.
  const [reach, setReach] = useState<Reach | undefined>(only ? 'only' : 'checkpointId' in target ? 'files' : undefined)
  const [keepOthers, setKeepOthers] = useState<boolean>()
  const [withRepository, setWithRepository] = useState<boolean>()
  const [selection, setSelection] = useState<Selection>(EVERYTHING)
  const [round, setRound] = useState(0)
  const [outdated, setOutdated] = useState(false)
  const [renewedFor, setRenewedFor] = useState<Selection>()
  const previewAgain = () => setRound(count => count + 1)

  const request = {
    sessionId,
    ...target,
    scope: reach === 'only' ? 'files' : reach,
    only: reach === 'only' || undefined,
    keepOthers: keepOthers ?? 'auto',
    repository: reach === 'conversation' ? undefined : (withRepository ?? 'auto'),
    leaveJobs: true,
    edit: purpose === 'edit' ? text : undefined,
    orConversation: ('messageId' in target || 'stepId' in target) && reach !== 'only',
  }
  // The plan whose rows the person has been reading.
  const onShow = useRef<string>(undefined)
  const preview = (fields: object, signal: AbortSignal) => call<Plan>('recall/preview', { ...request, ...fields, follows: onShow.current }, signal)

  const askWhole = useMemo((): Asking => signal => preview({}, signal), [reach, keepOthers, withRepository, round])
  const wholeAnswer = usePreview(askWhole)
  const wholeIsCurrent = wholeAnswer?.asking === askWhole
  const whole = wholeAnswer?.plan
  onShow.current = whole?.planId ?? onShow.current

  const awaited = useMemo((): Asking | undefined => {
    if (!whole || !wholeIsCurrent || whole.scope === 'conversation' || isWhole(selection, whole)) return askWhole
    // With no file ticked, only the conversation is left to go back, if that. But its plan knows nothing of git or of losses.
    if (chosenPaths(selection, whole).length === 0 && whole.repository.length === 0 && !whole.warnings.some(isLoss)) {
      return whole.scope === 'both' ? signal => preview({ scope: 'conversation', repository: undefined }, signal) : undefined
    }
    return async signal => {
      const { fields, unclear } = await narrowing(selection, whole)
      if (unclear.length === 0) return preview({ ...fields, keepOthers: whole.keepOthers, repository: whole.withRepository }, signal)
      if (!signal.aborted) setSelection(withPaths(selection, whole, unclear, false))
    }
  }, [askWhole, whole, wholeIsCurrent, selection])
  const narrowAnswer = usePreview(awaited === askWhole ? undefined : awaited)
  const answer = [wholeAnswer, narrowAnswer].find(candidate => awaited && candidate?.asking === awaited)

  // The rows on show are those of the whole plan. It is made anew once, since a file may go on changing.
  const overtaken = answer?.plan?.outdates === true || errorCode(answer?.failure) === 'stale'
  const renews = answer === narrowAnswer && overtaken && renewedFor !== selection
  useEffect(() => {
    if (overtaken || whole?.outdates) setOutdated(true)
    if (!renews) return
    setRenewedFor(selection)
    previewAgain()
  }, [answer, whole])

  const plan = renews ? undefined : answer?.plan
  const last = useRef({ whole, plan: whole })
  if (plan || last.current.whole !== whole) last.current = { whole, plan: plan ?? whole }

  return {
    /** Everything that could go back. While a new one is on its way, the one before. */
    whole,
    /** What confirming applies. Undefined unless it answers the present choices. */
    plan,
    /** The latest plan, so that what is drawn keeps still while a choice is being previewed. */
    shown: last.current.plan,
    waiting: (awaited !== undefined && !answer) || renews,
    /** Files have changed while the person was reading. */
    outdated,
    error: answer?.failure && !renews ? errorText(answer.failure) : undefined,
    reach: whole?.noCheckpoint ? whole.scope : (reach ?? whole?.scope ?? 'both'),
    keepOthers: keepOthers ?? whole?.keepOthers ?? true,
    withRepository: withRepository ?? whole?.withRepository ?? false,
    selection,
    setReach,
    setKeepOthers,
    setWithRepository,
    /** Ticks refer to the plan on show, so they wait while it is being replaced. */
    select: (next: Selection) => wholeIsCurrent && setSelection(next),
    previewAgain,
  }
}
