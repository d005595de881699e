/** Lays out what has happened in git as the rows of a windowed list. */

import type { RepositoryChange } from '../wire'

export type GitRow = { key: string; depth: number; change: RepositoryChange; open: boolean } & (
  | { type: 'change' }
  /** `change` is the first of them. They agree in whose they are and in what becomes of them. */
  | { type: 'group'; what: 'tag' | 'branch'; count: number }
)

/** More tags or branches than this fold into one row, so that they do not bury the rest. */
const MOST_UNFOLDED = 5

const foldsAs = ({ what, commits }: RepositoryChange) => (what === 'tag' || what === 'branch') && commits.length === 0 && what

export function* layOutGit(changes: readonly RepositoryChange[], opened: ReadonlySet<string>): Generator<GitRow> {
  const groups = new Map<string, RepositoryChange[]>()
  for (const [index, change] of changes.entries()) {
    const { path, what, by, reason } = change
    const key = JSON.stringify(foldsAs(change) ? [path, what, by, reason?.message] : index)
    if (!groups.get(key)?.push(change)) groups.set(key, [change])
  }
  for (const [key, members] of groups) {
    const open = opened.has(key)
    const what = members.length > MOST_UNFOLDED && foldsAs(members[0])
    if (what) yield { type: 'group', key, depth: 0, change: members[0], open, what, count: members.length }
    if (what && !open) continue
    for (const [index, change] of members.entries()) {
      const own = `${key}:${index}`
      yield { type: 'change', key: own, depth: what ? 1 : 0, change, open: opened.has(own) }
    }
  }
}
