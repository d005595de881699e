/** Lays a file's diff out as rows of a windowed list. */

import { formatBytes } from '../../frame'
import { t } from '../strings'
import type { Diff, Hunk, Side } from '../wire'

/** Empty while it is being loaded. */
export type Loaded = { diff?: Diff; error?: string }

export type DiffRow = { key: string; depth: number } & (
  | { type: 'summary'; text?: string }
  | { type: 'hunk'; hunk: Hunk; all: Hunk[]; line: number }
  | { type: 'line'; hunkId: string; sign: string; text: string; number?: number }
)

const octal = ({ mode }: Side) => (mode & 0o7777).toString(8)

function describe(side: Side | null): string {
  if (!side) return t('absent')
  if (side.kind === 'folder') return t('aFolder')
  return side.target ?? formatBytes(side.bytes)
}

/** `owner` is the key of the file's own row. */
export function* diffRows(owner: string, depth: number, { diff, error }: Loaded): Generator<DiffRow> {
  if (!diff) return yield { type: 'summary', key: `summary:${owner}`, depth, text: error }
  const { kind, before, after, hunks } = diff
  const modeChanged = before && after && before.kind === after.kind && octal(before) !== octal(after)
  if (modeChanged) {
    yield { type: 'summary', key: `mode:${owner}`, depth, text: t('diff.mode', { before: octal(before), after: octal(after) }) }
  }
  if (hunks.length === 0 && kind !== 'mode' && !(kind === 'folder' && modeChanged)) {
    yield { type: 'summary', key: `summary:${owner}`, depth, text: t(`diff.${kind}`, { before: describe(before), after: describe(after) }) }
  }
  for (const hunk of hunks) {
    let number = Math.max(hunk.oldStart, 1)
    const line = number + hunk.lines.findIndex(text => text[0] !== ' ')
    yield { type: 'hunk', key: `hunk:${hunk.id}:${owner}`, depth, hunk, all: hunks, line }
    for (const [index, text] of hunk.lines.entries()) {
      const sign = text[0]
      const key = `line:${hunk.id}:${index}:${owner}`
      yield { type: 'line', key, depth, hunkId: hunk.id, sign, text: text.slice(1), number: sign === '+' ? undefined : number++ }
    }
  }
}
