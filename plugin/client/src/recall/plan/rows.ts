/** Lays a plan out as the flat rows of one windowed list: sections, folders, files and their diffs. */

import { isOutside } from '../diff/Path'
import { type DiffRow, diffRows, type Loaded } from '../diff/rows'
import { t } from '../strings'
import type { Change, Diff, Uncovered } from '../wire'

export type Row =
  | (DiffRow & { change: Change })
  | ({ key: string; depth: number } & (
      | { type: 'section'; title: string; count: number; open: boolean }
      | { type: 'folder'; path: string; count: number; paths: string[]; open: boolean }
      | { type: 'file'; change: Change; diff?: Diff; open: boolean }
      | { type: 'uncovered'; item: Uncovered }
    ))

export interface Layout {
  changes: ReadonlyMap<string, Change>
  /** One that has been ticked is among the changes too. */
  uncovered: Uncovered[]
  /** Whether to set apart the changes that go back and are not the agent's. */
  attributed: boolean
  /** Rows that the person has opened or closed. */
  opened: ReadonlyMap<string, boolean>
  diffs: ReadonlyMap<string, Loaded>
}

type Item = Change | Uncovered
type Section = 'outside' | 'inside' | 'others' | 'agent' | 'uncovered' | 'kept' | 'ignored'

const FEWEST_FOR_A_FOLDER = 2
/** A larger folder starts closed, so that it does not bury the files beside it. */
const MOST_IN_AN_OPEN_FOLDER = 200
/** The same, for a folder in which nothing goes back unless it is ticked. */
const MOST_IN_AN_OPEN_IDLE_FOLDER = 5

/** An ignored file keeps its key, and so the focus, when ticking makes it a change. */
export const fileKey = (path: string) => `file:${path}`

const byPath = (one: Item, other: Item) => (one.path < other.path ? -1 : 1)
const isChange = (item: Item) => 'action' in item
const isKept = ({ reason }: Uncovered) => reason === 'kept' || reason === 'conflict'

function* itemRows(layout: Layout, item: Item, depth = 0): Generator<Row> {
  const key = fileKey(item.path)
  const change = layout.changes.get(item.path)
  if (!change) return yield { type: 'uncovered', key, depth, item: item as Uncovered }
  const loaded = layout.diffs.get(change.path) ?? {}
  const open = layout.opened.get(key) ?? false
  yield { type: 'file', key, depth, change, diff: loaded.diff, open }
  if (open) for (const row of diffRows(key, depth, loaded)) yield { ...row, change }
}

/** `items` are sorted and all begin with `prefix`. */
function* treeRows(layout: Layout, section: Section, items: Item[], prefix = '', depth = 0): Generator<Row> {
  for (let start = 0, end = 1; start < items.length; start = end++) {
    const item = items[start]
    const folder = item.path.slice(0, item.path.indexOf('/', prefix.length) + 1)
    while (folder && items[end]?.path.startsWith(folder)) end++
    if (end - start < FEWEST_FOR_A_FOLDER) {
      yield* itemRows(layout, item, depth)
      continue
    }
    const inside = items.slice(start, end)
    const count = inside.length
    const path = commonFolder(item.path, inside.at(-1)!.path)
    const key = `folder:${section}:${path}`
    const startsOpen = inside.some(isChange) ? count <= MOST_IN_AN_OPEN_FOLDER || count === items.length : count <= MOST_IN_AN_OPEN_IDLE_FOLDER
    const open = layout.opened.get(key) ?? startsOpen
    const paths = inside.filter(each => isChange(each) || each.pickable).map(each => each.path)
    yield { type: 'folder', key, depth, path, count, paths, open }
    if (open) yield* treeRows(layout, section, inside, path, depth + 1)
  }
}

function commonFolder(one: string, other: string): string {
  let length = 0
  while (length < one.length && one[length] === other[length]) length++
  return one.slice(0, one.lastIndexOf('/', length - 1) + 1)
}

/** The most pressing first. */
function* listRows(layout: Layout, items: Uncovered[]): Generator<Row> {
  const rank = ({ reason, since, pickable }: Uncovered) => (reason === 'conflict' || pickable ? 0 : since === 'deleted' ? 1 : 2)
  for (const item of items.toSorted((one, other) => rank(one) - rank(other))) yield* itemRows(layout, item)
}

function* section(layout: Layout, name: Section, items: Item[], rows = treeRows(layout, name, items)): Generator<Row> {
  if (items.length === 0) return
  const key = `section:${name}`
  const open = layout.opened.get(key) ?? true
  yield { type: 'section', key, depth: 0, title: t(`section.${name}`), count: items.length, open }
  if (open) yield* rows
}

export function* layOut(layout: Layout): Generator<Row> {
  // What can be picked stays where it is when it is ticked, so that a folder of such files does not jump away.
  const keepsItsPlace = (item: Uncovered) => item.reason === 'ignored' || item.reason === 'elsewhere' || !layout.changes.has(item.path)
  const allStaying = layout.uncovered.filter(keepsItsPlace).sort(byPath)
  const placed = new Set(allStaying.map(({ path }) => path))
  const allChanges = [...layout.changes.values()].filter(({ path }) => !placed.has(path)).sort(byPath)

  const outside = [...allChanges, ...allStaying].filter(isOutside).sort(byPath)
  yield* section(layout, 'outside', outside)

  const changes = allChanges.filter(item => !isOutside(item))
  const others = layout.attributed ? changes.filter(({ by }) => by !== 'agent') : []
  if (others.length > 0) {
    yield* section(layout, 'others', others)
    yield* section(layout, 'agent', changes.filter(({ by }) => by === 'agent'))
  } else if (outside.length > 0) yield* section(layout, 'inside', changes)
  else yield* treeRows(layout, 'agent', changes)

  const staying = allStaying.filter(item => !isOutside(item))
  const kept = staying.filter(isKept)
  const uncovered = staying.filter(item => !isKept(item) && item.reason !== 'ignored')
  yield* section(layout, 'kept', kept, listRows(layout, kept))
  yield* section(layout, 'uncovered', uncovered, listRows(layout, uncovered))
  yield* section(layout, 'ignored', staying.filter(({ reason }) => reason === 'ignored'))
}
