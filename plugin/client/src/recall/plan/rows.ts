/** Lays a plan out as the flat rows of one windowed list: sections, folders, files and their diffs. */

import { type DiffRow, diffRows, type Loaded } from '../diff/rows'
import { t } from '../strings'
import type { Change, Diff, Uncovered } from '../wire'

export type Row =
  | (DiffRow & { change: Change })
  | ({ key: string; depth: number } & (
      | { type: 'section'; title: string; count: number; open: boolean }
      | { type: 'folder'; path: string; paths: string[]; open: boolean }
      | { type: 'file'; change: Change; diff?: Diff; open: boolean }
      | { type: 'uncovered'; item: Uncovered }
    ))

export interface Layout {
  changes: Change[]
  uncovered: Uncovered[]
  /** Whether to set apart the changes that go back and are not the agent's. */
  attributed: boolean
  /** Rows that the person has opened or closed. */
  opened: ReadonlyMap<string, boolean>
  diffs: ReadonlyMap<string, Loaded>
}

const FEWEST_FOR_A_FOLDER = 2
/** A larger folder starts closed, so that it does not bury the files beside it. */
const MOST_IN_AN_OPEN_FOLDER = 200
/** Nearly every workspace has these, so they alone do not open their section. */
export const ROUTINE: Uncovered['reason'][] = ['repository', 'excluded']

/** An ignored file keeps its key, and so the focus, when ticking moves it among the changes. */
export const fileKey = (path: string) => `file:${path}`

const byPath = (one: { path: string }, other: { path: string }) => (one.path < other.path ? -1 : 1)
export const isKept = ({ reason }: Uncovered) => reason === 'kept' || reason === 'conflict'

/** `changes` are sorted and all begin with `prefix`. */
function* treeRows(layout: Layout, section: string, changes: Change[], prefix = '', depth = 0): Generator<Row> {
  for (let start = 0, end = 1; start < changes.length; start = end++) {
    const change = changes[start]
    const folder = change.path.slice(0, change.path.indexOf('/', prefix.length) + 1)
    while (folder && changes[end]?.path.startsWith(folder)) end++
    if (end - start < FEWEST_FOR_A_FOLDER) {
      const key = fileKey(change.path)
      const loaded = layout.diffs.get(change.path) ?? {}
      const open = layout.opened.get(key) ?? false
      yield { type: 'file', key, depth, change, diff: loaded.diff, open }
      if (open) for (const row of diffRows(key, depth, loaded)) yield { ...row, change }
      continue
    }
    const inside = changes.slice(start, end)
    const path = commonFolder(change.path, inside.at(-1)!.path)
    const key = `folder:${section}:${path}`
    const open = layout.opened.get(key) ?? (inside.length <= MOST_IN_AN_OPEN_FOLDER || inside.length === changes.length)
    yield { type: 'folder', key, depth, path, paths: inside.map(item => item.path), open }
    if (open) yield* treeRows(layout, section, inside, path, depth + 1)
  }
}

function commonFolder(one: string, other: string): string {
  let length = 0
  while (length < one.length && one[length] === other[length]) length++
  return one.slice(0, one.lastIndexOf('/', length - 1) + 1)
}

function* section(layout: Layout, name: 'agent' | 'others' | 'kept' | 'uncovered', count: number, rows: Iterable<Row>, startsOpen = true): Generator<Row> {
  if (count === 0) return
  const key = `section:${name}`
  const open = layout.opened.get(key) ?? startsOpen
  yield { type: 'section', key, depth: 0, title: t(`section.${name}`), count, open }
  if (open) yield* rows
}

export function* layOut(layout: Layout): Generator<Row> {
  const changes = layout.changes.toSorted(byPath)
  const others = layout.attributed ? changes.filter(({ by }) => by !== 'agent') : []
  if (others.length === 0) yield* treeRows(layout, 'agent', changes)
  else {
    const own = changes.filter(({ by }) => by === 'agent')
    yield* section(layout, 'others', others.length, treeRows(layout, 'others', others))
    yield* section(layout, 'agent', own.length, treeRows(layout, 'agent', own))
  }
  const rank = ({ pickable, reason }: Uncovered) => (pickable || reason === 'conflict' ? 0 : ROUTINE.includes(reason) ? 2 : 1)
  const staying = layout.uncovered.toSorted((one, other) => rank(one) - rank(other) || byPath(one, other))
  const rowOf = (item: Uncovered): Row => ({ type: 'uncovered', key: fileKey(item.path), depth: 0, item })
  const kept = staying.filter(isKept)
  const uncovered = staying.filter(item => !isKept(item))
  yield* section(layout, 'kept', kept.length, kept.map(rowOf))
  yield* section(layout, 'uncovered', uncovered.length, uncovered.map(rowOf), uncovered.some(item => rank(item) < 2))
}
