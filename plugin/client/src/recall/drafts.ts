/** Moving to another conversation without losing what the person was typing. */

import { writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { type Composed, currentSession, errorText, onComposerChange, openSession, post, readComposer, toast, writeComposer } from '../frame'
import { t } from './strings'
import type { Draft } from './wire'

const EMPTY: Composed = { text: '', files: [] }

/** The recalled message that we put into each session's composer. It is not the person's typing. */
const refilled = new Map<string, Composed>()

export function typedIn(sessionId: string): Composed {
  const { text, files } = readComposer(sessionId)
  const ours = refilled.get(sessionId) ?? EMPTY
  const untouched = ours.text !== '' && (text === ours.text || text.startsWith(`${ours.text}\n`))
  return {
    text: untouched ? text.slice(ours.text.length).trimStart() : text,
    files: files.filter(file => !ours.files.includes(file)),
  }
}

/**
 * Runs a request that may archive the session, whereupon the page drops its composer.
 * Gives the answer, and what was typed up to that moment.
 */
export async function leaving<Answer>(sessionId: string, request: () => Promise<Answer>): Promise<[Answer, Composed]> {
  if (currentSession() !== sessionId) return [await request(), EMPTY]
  let typed = typedIn(sessionId)
  const unsubscribe = onComposerChange(sessionId, () => {
    if (currentSession() === sessionId) typed = typedIn(sessionId)
  })
  const answer = await request().finally(unsubscribe)
  return [answer, typed]
}

/** Both texts, but not one of them twice after going back and forth. */
function join(first: string, second: string): string {
  const holds = (whole: string, part: string) => part.trim() === '' || `\n${whole}\n`.includes(`\n${part}\n`)
  if (holds(first, second)) return first
  return holds(second, first) ? second : `${first}\n\n${second}`
}

async function download({ sessionId, text, attachments }: Draft): Promise<Composed> {
  const files = await Promise.all(
    attachments.map(async ({ id, name, mediaType }) => {
      try {
        const response = await post('attachments/read', { sessionId, attachmentId: id })
        return [new File([await response.blob()], name, { type: mediaType })]
      } catch (failure) {
        toast(t('lostAttachment', { name, cause: errorText(failure) }), { tone: 'warning', sticky: true })
        return []
      }
    }),
  )
  return { text, files: files.flat() }
}

/** Opens a session with the recalled message in its composer, followed by what was being typed. */
export async function moveTo(sessionId: string, typed: Composed, draft: Draft | null): Promise<void> {
  const recalled = draft ? await download(draft) : EMPTY
  try {
    await openSession(sessionId)
    const present = readComposer(sessionId)
    // What was left here earlier has often been carried away and written on since.
    const earlier = typedIn(sessionId).text
    const kept = typed.text.includes(earlier) ? present.text.slice(0, present.text.length - earlier.length).trimEnd() : present.text
    const text = join(join(recalled.text, kept), typed.text)
    const files = [...recalled.files, ...typed.files].filter(file => !present.files.includes(file))
    writeComposer(sessionId, { text, files })
    if (draft) refilled.set(sessionId, recalled)
  } catch (failure) {
    const text = join(recalled.text, typed.text)
    const action = text ? { label: t('copyDraft'), run: () => writeClipboard(text) } : undefined
    toast(t('notOpened', { cause: errorText(failure) }), { tone: 'warning', sticky: true, action })
  }
}
