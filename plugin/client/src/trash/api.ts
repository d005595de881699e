/** The trash's operations (docs/api.md), and what the page does after each. */

import { call, common, type Notice, noticeText, refetch, refreshSessions, toast } from '../frame'
import { t } from './strings'

export interface Named {
  id: string
  title: string
}

export interface Trashed extends Named {
  cwd: string
  members: number
  turns: number
  bytes: number
  deletedAt: number
  purgeAt: number | null
  restorable: boolean
  versionOf: string | null
}

export interface Choices {
  withVersions?: boolean
  closeTerminals?: boolean
}

interface Outcome {
  failed: (Notice & { id: string })[]
  warnings?: Notice[]
}

export interface Ghost extends Named {
  kind: 'blank' | 'orphan' | 'stale-record' | 'unreadable'
  reason: Notice
  bytes: number
  cwd: string
  cleanable: boolean
}

type Change = 'trash/delete' | 'trash/restore' | 'trash/purge' | 'ghosts/clean'

const UNDO_MS = 3000
const FAILURES_SHOWN = 3

export const titleOf = ({ title }: Named) => title || t('untitled')
export const folderName = (cwd: string) => cwd.split(/[\\/]/).filter(Boolean).at(-1) ?? cwd
export const totalBytes = (items: readonly { bytes: number }[]) => items.reduce((sum, { bytes }) => sum + bytes, 0)

/** Gives the sessions for which it worked, and tells of the others and of what had to stay. */
export async function change<Session extends Named>(op: Change, sessions: readonly Session[], choices: Choices = {}) {
  const request = { sessionIds: sessions.map(({ id }) => id), ...choices }
  const { failed, warnings = [] } = await call<Outcome>(op, request).finally(refetch)
  // The host's own news of a restore is lost while its socket is down.
  if (op === 'trash/restore') refreshSessions().catch(() => {})
  const told = failed.slice(0, FAILURES_SHOWN).map(failure => {
    const session = sessions.find(({ id }) => id === failure.id)
    return t(op, { title: session ? titleOf(session) : t('version'), reason: noticeText(failure) })
  })
  if (failed.length > FAILURES_SHOWN) told.push(t('moreFailed', { count: failed.length - FAILURES_SHOWN }))
  for (const text of told) toast(text, { tone: 'warning', sticky: true })
  // Under the key that the same notice has as a problem, so that it shows once.
  for (const warning of warnings) toast(noticeText(warning), { tone: 'warning', sticky: true, key: warning.message })
  const refused = new Set(failed.map(({ id }) => id))
  return { done: sessions.filter(({ id }) => !refused.has(id)), inFull: warnings.length === 0 }
}

export async function restore(sessions: readonly Named[]): Promise<Named[]> {
  const { done: back } = await change('trash/restore', sessions)
  if (back.length > 0) toast(t('restored', { count: back.length }))
  return back
}

export async function deleteWithUndo(sessions: readonly Named[], choices: Choices, afterUndo?: () => unknown): Promise<void> {
  const { done: deleted } = await change('trash/delete', sessions, choices)
  if (deleted.length === 0) return
  const text = deleted.length === 1 ? t('deletedOne', { title: titleOf(deleted[0]) }) : t('deletedMany', { count: deleted.length })
  const undo = async () => (await change('trash/restore', deleted)).done.length > 0 && afterUndo?.()
  toast(text, { key: `deleted-${deleted[0].id}`, holdMs: UNDO_MS, action: { label: common('undo'), run: undo } })
}
