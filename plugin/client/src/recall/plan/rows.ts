/** Lays a plan out as the flat rows of one windowed list: sections, folders, files and their diffs. */

import { formatBytes } from '../../frame'
import { t } from '../strings'
import type { Change, Diff, Hunk, Side, Uncovered } from '../wire'

export type Loaded = { diff?: Diff; error?: string }

export type Row = { key: string; depth: number } & (
  | { type: 'section'; title: string; count: number; open: boolean }
  | { type: 'folder'; path: string; paths: string[]; open: boolean }
  | { type: 'file'; change: Change; diff?: Diff; open: boolean }
  | { type: 'uncovered'; item: Uncovered }
  | { type: 'summary'; text?: string }
  | { type: 'hunk'; change: Change; hunk: Hunk; all: Hunk[]; line: number }
  | { type: 'line'; path: string; hunkId: string; sign: string; text: string; number?: number }
)

export interface Layout {
  changes: Change[]
  uncovered: Uncovered[]
  /** Whether to set apart what did not change during this conversation's work. */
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
const octal = ({ mode }: Side) => (mode & 0o7777).toString(8)

function describe(side: Side | null): string {
  if (!side) return t('absent')
  if (side.kind === 'folder') return t('aFolder')
  return side.target ?? formatBytes(side.bytes)
}

function* diffRows(change: Change, depth: number, { diff, error }: Loaded): Generator<Row> {
  const { path } = change
  if (!diff) return yield { type: 'summary', key: `summary:${path}`, depth, text: error }
  const { kind, before, after, hunks } = diff
  const modeChanged = before && after && before.kind === after.kind && octal(before) !== octal(after)
  if (modeChanged) {
    yield { type: 'summary', key: `mode:${path}`, depth, text: t('diff.mode', { before: octal(before), after: octal(after) }) }
  }
  if (hunks.length === 0 && kind !== 'mode' && !(kind === 'folder' && modeChanged)) {
    yield { type: 'summary', key: `summary:${path}`, depth, text: t(`diff.${kind}`, { before: describe(before), after: describe(after) }) }
  }
  for (const hunk of hunks) {
    let number = Math.max(hunk.oldStart, 1)
    const line = number + hunk.lines.findIndex(text => text[0] !== ' ')
    yield { type: 'hunk', key: `hunk:${hunk.id}:${path}`, depth, change, hunk, all: hunks, line }
    for (const [index, text] of hunk.lines.entries()) {
      const sign = text[0]
      const key = `line:${hunk.id}:${index}:${path}`
      yield { type: 'line', key, depth, path, hunkId: hunk.id, sign, text: text.slice(1), number: sign === '+' ? undefined : number++ }
    }
  }
}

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
      if (open) yield* diffRows(change, depth, loaded)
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

function* section(layout: Layout, name: 'agent' | 'others' | 'uncovered', count: number, rows: Iterable<Row>, startsOpen = true): Generator<Row> {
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
  const rank = ({ pickable, reason }: Uncovered) => (pickable ? 0 : ROUTINE.includes(reason) ? 2 : 1)
  const uncovered = layout.uncovered.toSorted((one, other) => rank(one) - rank(other) || byPath(one, other))
  const rows = uncovered.map((item): Row => ({ type: 'uncovered', key: fileKey(item.path), depth: 0, item }))
  yield* section(layout, 'uncovered', rows.length, rows, uncovered.some(item => rank(item) < 2))
}
