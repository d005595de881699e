/** Keeps a plan in step with the person's choices: each choice is a new preview. */

import { useEffect, useMemo, useRef, useState } from 'react'
import { call, errorText } from '../../frame'
import type { Change, Plan, Scope, Target } from '../wire'
import { EVERYTHING, narrowing, type Selection, withoutHunks } from './selection'

export interface Question {
  purpose: 'message' | 'edit' | 'checkpoint' | 'version' | 'undo'
  sessionId: string
  target: Target
  /** Quoted in the dialog. For an edit it is the new text. */
  text?: string
  /** It was tried without the dialog, and files had changed. */
  stale?: boolean
}

interface Previewed {
  request: object
  plan?: Plan
  failure?: unknown
}

/** The last answer, which may still be to an earlier request. A new object is a new request. */
function usePreview(request: object | undefined, follows: string | undefined): Previewed | undefined {
  const [previewed, setPreviewed] = useState<Previewed>()
  useEffect(() => {
    if (!request) return
    const superseded = new AbortController()
    call<Plan>('recall/preview', { ...request, follows }, superseded.signal)
      .then(plan => ({ plan }), failure => ({ failure }))
      .then(answer => superseded.signal.aborted || setPreviewed({ request, ...answer }))
    return () => superseded.abort()
  }, [request])
  return previewed
}

export function usePlan({ purpose, sessionId, target, text }: Question) {
  // An undo has the scope of what it undoes, which the server knows.
  const [scope, setScope] = useState<Scope | undefined>('checkpointId' in target ? 'files' : undefined)
  const [keepOthers, setKeepOthers] = useState(false)
  const [selection, setSelection] = useState<Selection>(EVERYTHING)
  const [round, setRound] = useState(0)
  const [others, setOthers] = useState<Change[]>([])
  const [outdated, setOutdated] = useState(false)
  const [renewedFor, setRenewedFor] = useState<Selection>()

  const edit = purpose === 'edit' ? text : undefined
  const wholeRequest = useMemo(
    () => ({ sessionId, ...target, scope, keepOthers: keepOthers || undefined, edit, orConversation: 'messageId' in target }),
    [scope, keepOthers, round],
  )
  // The plan whose rows the person has been reading.
  const onShow = useRef<string>()
  const wholeAnswer = usePreview(wholeRequest, onShow.current)
  const wholeIsCurrent = wholeAnswer?.request === wholeRequest
  const whole = wholeAnswer?.plan
  onShow.current = whole?.planId ?? onShow.current

  const narrowed = useMemo(() => {
    const fields = whole && wholeIsCurrent && whole.scope !== 'conversation' && narrowing(selection, whole)
    if (!fields) return undefined
    if (fields.paths || fields.hunks) return { request: { ...wholeRequest, ...fields } }
    // With no file ticked, only the conversation is left to go back, if that.
    return { request: whole.scope === 'both' ? { ...wholeRequest, scope: 'conversation' } : undefined }
  }, [whole, wholeIsCurrent, selection])
  const narrowAnswer = usePreview(narrowed?.request, whole?.planId)

  const awaited = narrowed ? narrowed.request : wholeRequest
  const answer = [wholeAnswer, narrowAnswer].find(candidate => awaited && candidate?.request === awaited)

  // Remembered, since a plan that keeps them no longer lists them.
  useEffect(() => {
    if (whole && wholeIsCurrent && !keepOthers) setOthers(whole.changes.filter(({ by }) => by !== 'agent'))
  }, [whole, wholeIsCurrent])

  // The rows on show are those of the whole plan. It is made anew once, since a file may go on changing.
  const renews = answer === narrowAnswer && answer?.plan?.outdates === true && renewedFor !== selection
  useEffect(() => {
    if (answer?.plan?.outdates || whole?.outdates) setOutdated(true)
    if (!renews) return
    const next = withoutHunks(selection)
    setSelection(next)
    setRenewedFor(next)
    setRound(count => count + 1)
  }, [answer, whole])

  function previewAgain() {
    setSelection(withoutHunks)
    setRound(count => count + 1)
  }

  return {
    /** Everything that could go back. While a new one is on its way, the one before. */
    whole,
    /** What confirming applies. Undefined unless it answers the present choices. */
    plan: renews ? undefined : answer?.plan,
    waiting: (awaited !== undefined && !answer) || renews,
    /** Files have changed while the person was reading. */
    outdated,
    error: answer?.failure ? errorText(answer.failure) : undefined,
    others,
    scope: whole?.noCheckpoint ? whole.scope : (scope ?? whole?.scope ?? 'both'),
    keepOthers,
    selection,
    setScope(next: Scope) {
      setScope(next)
      previewAgain()
    },
    setKeepOthers(next: boolean) {
      setKeepOthers(next)
      previewAgain()
    },
    /** Ticks refer to the plan on show, so they wait while it is being replaced. */
    select: (next: Selection) => wholeIsCurrent && setSelection(next),
    previewAgain,
  }
}
