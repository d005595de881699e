/** The person's ticks, kept as departures from the whole plan so that they outlive a new preview. */

import type { Plan } from '../wire'

export interface Selection {
  /** Changes that were unticked. */
  off: ReadonlySet<string>
  /** Ignored files that were ticked. */
  picked: ReadonlySet<string>
  /** Files of which only these hunks are ticked. */
  hunks: ReadonlyMap<string, readonly string[]>
}

export const EVERYTHING: Selection = { off: new Set(), picked: new Set(), hunks: new Map() }

export function withPaths(selection: Selection, whole: Plan, paths: readonly string[], ticked: boolean): Selection {
  const pickable = new Set(whole.uncovered.filter(item => item.pickable).map(({ path }) => path))
  const next = { off: new Set(selection.off), picked: new Set(selection.picked), hunks: new Map(selection.hunks) }
  for (const path of paths) {
    next.hunks.delete(path)
    if (pickable.has(path)) next.picked[ticked ? 'add' : 'delete'](path)
    else next.off[ticked ? 'delete' : 'add'](path)
  }
  return next
}

export function withHunks(selection: Selection, whole: Plan, path: string, ticked: string[], total: number): Selection {
  const next = withPaths(selection, whole, [path], ticked.length > 0)
  const some = ticked.length > 0 && ticked.length < total
  return some ? { ...next, hunks: new Map(next.hunks).set(path, ticked) } : next
}

/** Hunk ids do not carry over to a new plan. Such a file is unticked, never taken back whole. */
export function withoutHunks({ off, picked, hunks }: Selection): Selection {
  return { off: new Set([...off, ...hunks.keys()]), picked, hunks: new Map() }
}

export function chosenPaths({ off, picked }: Selection, whole: Plan): string[] {
  const changes = whole.changes.filter(({ path }) => !off.has(path))
  const picks = whole.uncovered.filter(({ path, pickable }) => pickable && picked.has(path))
  return [...changes, ...picks].map(({ path }) => path)
}

/** The fields that narrow a preview to the selection; undefined if it is the whole plan. */
export function narrowing(selection: Selection, whole: Plan) {
  const chosen = chosenPaths(selection, whole)
  const isWhole = chosen.length === whole.changes.length && whole.changes.every(({ path }) => !selection.off.has(path))
  if (isWhole && selection.hunks.size === 0) return undefined
  const paths = chosen.filter(path => !selection.hunks.has(path))
  return {
    paths: paths.length > 0 ? paths : undefined,
    hunks: selection.hunks.size > 0 ? Object.fromEntries(selection.hunks) : undefined,
  }
}
