/** A recall in another tab archives the conversation under this one, composer and all. */

import { useEffect } from 'react'
import { type Composed, currentSession, onComposerChange, onEvent, toast, whileLoaded } from '../frame'
import { moveTo, typedIn } from './drafts'
import { t } from './strings'
import type { Completed, Outcome } from './wire'

/** One toast for all recalls: the action of an earlier one would no longer mean what it says. */
export const LATEST = 'recall'

/** The host leaves an archived session a moment before our event arrives. */
const JUST_LEFT_MS = 10_000

const shown = new Map<string, { typed: Composed }>()
let ownOperation: Promise<string | undefined> | undefined

export function markAsOwn(request: Promise<Outcome>): Promise<Outcome> {
  ownOperation = request.then(({ operationId }) => operationId, () => undefined)
  return request
}

export function ComposerWatch({ sessionId }: { sessionId: string }) {
  useEffect(() => {
    const seen = { typed: typedIn(sessionId) }
    shown.set(sessionId, seen)
    const unsubscribe = onComposerChange(sessionId, () => {
      if (currentSession() === sessionId) seen.typed = typedIn(sessionId)
    })
    return () => {
      unsubscribe()
      setTimeout(() => shown.get(sessionId) === seen && shown.delete(sessionId), JUST_LEFT_MS)
    }
  }, [sessionId])
  return null
}

export function followOtherPages(): void {
  whileLoaded(() =>
    onEvent<Completed>('recall.completed', async ({ operationId, sessionId, shownSessionId }) => {
      const seen = shown.get(sessionId)
      if (!seen || shownSessionId === sessionId || operationId === (await ownOperation)) return
      const action = { label: t('follow'), run: () => moveTo(shownSessionId, seen.typed, null) }
      toast(t('movedElsewhere'), { key: LATEST, sticky: true, action })
    }),
  )
}
