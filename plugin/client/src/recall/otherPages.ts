/** A recall or paging in another tab archives the conversation under this one, composer and all. */

import { useEffect } from 'react'
import { call, type Composed, currentSession, onComposerChange, onEvent, toast, whileLoaded } from '../frame'
import { forgetIfRewritten, moveTo, typedIn } from './drafts'
import { t } from './strings'
import { type Moved, MOVES } from './wire'

/** One toast for all recalls: the action of an earlier one would no longer mean what it says. */
export const LATEST = 'recall'

/** The host leaves an archived session a moment before our event arrives. */
const JUST_LEFT_MS = 10_000

interface Unsent {
  typed: Composed
  /** What is in the open editors, by message. */
  edits: Map<string, string>
}

const shown = new Map<string, Unsent>()
/** The sessions that this page has moved to, until the server's event about that has come. */
const ownMoves = new Set<string>()
let underWay: Promise<unknown> | undefined

export function markAsOwn<Answer extends { sessionId: string }>(from: string, request: Promise<Answer>): Promise<Answer> {
  underWay = request.then(({ sessionId }) => sessionId !== from && ownMoves.add(sessionId), () => undefined)
  return request
}

/** `text` is undefined once the person has closed the editor. */
export function noteEdit(sessionId: string, messageId: string, text?: string): void {
  const edits = shown.get(sessionId)?.edits
  if (text === undefined) edits?.delete(messageId)
  else edits?.set(messageId, text)
}

export function ComposerWatch({ sessionId }: { sessionId: string }) {
  useEffect(() => {
    const unsent: Unsent = { typed: typedIn(sessionId), edits: new Map() }
    shown.set(sessionId, unsent)
    const forget = forgetIfRewritten(sessionId)
    const unsubscribe = onComposerChange(sessionId, () => {
      if (currentSession() !== sessionId) return
      forget()
      unsent.typed = typedIn(sessionId)
    })
    return () => {
      unsubscribe()
      setTimeout(() => shown.get(sessionId) === unsent && shown.delete(sessionId), JUST_LEFT_MS)
    }
  }, [sessionId])
  return null
}

/** The other tab may have acted again since, so the server is asked where the conversation is now. */
async function follow(left: string, { typed, edits }: Unsent): Promise<void> {
  const text = [...edits.values(), typed.text].filter(part => part.trim() !== '').join('\n\n')
  const { sessionId } = await call<{ sessionId: string }>('versions/current', { sessionId: left }).catch(failure => {
    offerToFollow(left, { typed, edits })
    throw failure
  })
  await moveTo(sessionId, { ...typed, text }, null)
}

function offerToFollow(left: string, unsent: Unsent): void {
  const hasText = unsent.edits.size > 0 || unsent.typed.text.trim() !== ''
  const text = hasText ? `${t('movedElsewhere')} ${t('textComesAlong')}` : t('movedElsewhere')
  // With text in it, it has a key of its own, so that no later toast takes the text away.
  toast(text, { key: hasText ? `left:${left}` : LATEST, sticky: true, action: { label: t('follow'), run: () => follow(left, unsent) } })
}

export function followOtherPages(): void {
  async function onMoved({ sessionId, shownSessionId }: Moved) {
    if (shownSessionId === sessionId) return
    const unsent = shown.get(sessionId)
    await underWay
    if (!ownMoves.delete(shownSessionId) && unsent) offerToFollow(sessionId, unsent)
  }
  for (const type of MOVES) whileLoaded(() => onEvent<Moved>(type, onMoved))
}
