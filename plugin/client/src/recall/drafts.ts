/** Moving to another conversation without losing what the person was typing. */

import { writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import {
  type Composed,
  currentSession,
  errorText,
  onComposerChange,
  openSession,
  post,
  readComposer,
  recalledMark,
  setRecalledMark,
  toast,
  writeComposer,
} from '../frame'
import { t } from './strings'
import type { Draft } from './wire'

const EMPTY: Composed = { text: '', files: [] }

/** The attachments of recalled messages. Like their text, they are not the person's typing. */
const recalledFiles = new WeakSet<File>()

function hashOf(text: string): number {
  let hash = 0
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0
  return hash
}

/** How much of the start of `text` is the recalled message that we put into this session's composer, untouched. */
function recalledLength(sessionId: string, text: string): number {
  const mark = recalledMark(sessionId)
  if (!mark || (text.length !== mark.length && text[mark.length] !== '\n')) return 0
  return hashOf(text.slice(0, mark.length)) === mark.hash ? mark.length : 0
}

export function typedIn(sessionId: string): Composed {
  const { text, files } = readComposer(sessionId)
  const length = recalledLength(sessionId, text)
  return { text: length > 0 ? text.slice(length).trimStart() : text, files: files.filter(file => !recalledFiles.has(file)) }
}

/**
 * Gives a function to call when the composer changes. Once the recalled message has been sent or rewritten, the same
 * words are the person's own.
 */
export function forgetIfRewritten(sessionId: string): () => void {
  let before = readComposer(sessionId).text
  return () => {
    const { text } = readComposer(sessionId)
    // The composer is also empty before the host has put the saved draft into it.
    if (text !== before && recalledLength(sessionId, text) === 0) setRecalledMark(sessionId, null)
    before = text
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

const holds = (whole: string, part: string) => part.trim() === '' || `\n${whole}\n`.includes(`\n${part}\n`)

/** Both texts, but not one of them twice after going back and forth. */
function join(first: string, second: string): string {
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
    for (const file of recalled.files) recalledFiles.add(file)
    // If the person had typed those very words, they stay theirs.
    if (!holds(typed.text, recalled.text)) setRecalledMark(sessionId, { length: recalled.text.length, hash: hashOf(recalled.text) })
  } catch (failure) {
    const text = join(recalled.text, typed.text)
    const action = text ? { label: t('copyDraft'), run: () => writeClipboard(text) } : undefined
    toast(t('notOpened', { cause: errorText(failure) }), { tone: 'warning', sticky: true, action })
  }
}
