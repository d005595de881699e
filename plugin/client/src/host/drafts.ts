/**
 * Private: the composer's saved text, which the host keeps in the browser. 0.1 erases it when a session leaves
 * the list, 0.2 never does, and no call reaches the draft of a session that is not open.
 */

const HOSTS = 'dsh.conversation.'
const OURS = 'dsh-takeback.draft.'
const RECALLED = 'dsh-takeback.recalled.'

const idsUnder = (prefix: string) => Object.keys(localStorage).flatMap(key => (key.startsWith(prefix) ? [key.slice(prefix.length)] : []))

function savedDraft(sessionId: string): string | undefined {
  const saved = localStorage.getItem(HOSTS + sessionId)
  const draft = saved && JSON.parse(saved)?.draft
  return saved && (draft?.text ?? draft) ? saved : undefined
}

export const sessionsWithDrafts = () => idsUnder(HOSTS).filter(savedDraft)
export const sessionsWithDraftsAside = () => idsUnder(OURS)

export function setDraftAside(sessionId: string): void {
  const saved = savedDraft(sessionId)
  if (saved) localStorage.setItem(OURS + sessionId, saved)
}

export function putDraftBack(sessionId: string): void {
  const aside = localStorage.getItem(OURS + sessionId)
  if (aside && !savedDraft(sessionId)) localStorage.setItem(HOSTS + sessionId, aside)
  localStorage.removeItem(OURS + sessionId)
}

/** How a draft begins if we put a recalled message there. It is saved as the draft is, but holds none of the text. */
export interface RecalledMark {
  length: number
  hash: number
}

export const recalledMark = (sessionId: string): RecalledMark | null => JSON.parse(localStorage.getItem(RECALLED + sessionId) ?? 'null')

export function setRecalledMark(sessionId: string, mark: RecalledMark | null): void {
  if (mark) localStorage.setItem(RECALLED + sessionId, JSON.stringify(mark))
  else localStorage.removeItem(RECALLED + sessionId)
}

export function eraseDraft(sessionId: string): void {
  for (const prefix of [HOSTS, OURS, RECALLED]) localStorage.removeItem(prefix + sessionId)
}
