/** Lays a session's history out as the flat rows of one windowed list: entries, their steps, files and diffs. */

import type { Answered } from '../../frame'
import { type DiffRow, diffRows, type Loaded } from '../diff/rows'
import { t } from '../strings'
import type { Diff, HistoryItem, Items, PastChange, Step } from '../wire'

export type Row =
  | DiffRow
  | ({ key: string; depth: number } & (
      | { type: 'entry'; item: HistoryItem }
      | { type: 'step'; step: Step }
      | { type: 'file'; step: Step; change: PastChange; diff?: Diff; open: boolean }
    ))

/** The steps of the open messages, by message. */
export type OpenSteps = ReadonlyMap<string, Answered<Items<Step>>>
/** The diffs of the open files, by the key of the file's row. */
export type OpenDiffs = ReadonlyMap<string, Loaded>

function* stepRows(step: Step, diffs: OpenDiffs): Generator<Row> {
  yield { type: 'step', key: `step:${step.id}`, depth: 1, step }
  for (const change of step.changes) {
    const key = `file:${step.id}:${change.path}`
    const loaded = diffs.get(key)
    yield { type: 'file', key, depth: 2, step, change, diff: loaded?.diff, open: loaded !== undefined }
    if (loaded) yield* diffRows(key, 0, loaded)
  }
  const count = step.changed - step.changes.length
  if (count > 0) yield { type: 'summary', key: `more:${step.id}`, depth: 0, text: t('more', { count }) }
}

/** Newest first, steps too: those that went wrong are mostly the last. */
export function* layOut(items: HistoryItem[], steps: OpenSteps, diffs: OpenDiffs): Generator<Row> {
  for (const item of items.toReversed()) {
    yield { type: 'entry', key: item.id, depth: 0, item }
    const answer = item.kind === 'message' && steps.get(item.messageId!)
    if (!answer) continue
    if (!answer.data) yield { type: 'summary', key: `steps:${item.id}`, depth: 0, text: answer.error }
    for (const step of answer.data?.items.toReversed() ?? []) yield* stepRows(step, diffs)
  }
}
