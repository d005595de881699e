/** The person's ticks, kept as departures from the whole plan so that they outlive a new preview. */

import { call } from '../../frame'
import type { Diff, Plan } from '../wire'

export interface Selection {
  /** Changes that were unticked. */
  off: ReadonlySet<string>
  /** Ignored files that were ticked. */
  picked: ReadonlySet<string>
  /** The unticked hunks of files that are ticked in part. */
  hunksOff: ReadonlyMap<string, readonly string[]>
}

export const EVERYTHING: Selection = { off: new Set(), picked: new Set(), hunksOff: new Map() }

export function withPaths(selection: Selection, whole: Plan, paths: readonly string[], ticked: boolean): Selection {
  const pickable = new Set(whole.uncovered.filter(item => item.pickable).map(({ path }) => path))
  const next = { off: new Set(selection.off), picked: new Set(selection.picked), hunksOff: new Map(selection.hunksOff) }
  for (const path of paths) {
    next.hunksOff.delete(path)
    if (pickable.has(path)) next.picked[ticked ? 'add' : 'delete'](path)
    else next.off[ticked ? 'delete' : 'add'](path)
  }
  return next
}

export function withHunksOff(selection: Selection, whole: Plan, path: string, unticked: string[], total: number): Selection {
  const next = withPaths(selection, whole, [path], unticked.length < total)
  const some = unticked.length > 0 && unticked.length < total
  return some ? { ...next, hunksOff: new Map(next.hunksOff).set(path, unticked) } : next
}

export function chosenPaths({ off, picked }: Selection, whole: Plan): string[] {
  const changes = whole.changes.filter(({ path }) => !off.has(path))
  const picks = whole.uncovered.filter(({ path, pickable }) => pickable && picked.has(path))
  return [...changes, ...picks].map(({ path }) => path)
}

export function isWhole(selection: Selection, whole: Plan): boolean {
  const departs = ({ path }: { path: string }) => selection.off.has(path) || selection.hunksOff.has(path)
  return !whole.changes.some(departs) && chosenPaths(selection, whole).length === whole.changes.length
}

const diffs = new WeakMap<Plan, Map<string, Promise<Diff>>>()

/** Asked once for a plan, so that the hunks which are chosen are those which were read. */
export function diffIn(plan: Plan, path: string): Promise<Diff> {
  const known = diffs.get(plan) ?? new Map<string, Promise<Diff>>()
  if (!known.has(path)) diffs.set(plan, known.set(path, call<Diff>('recall/diff', { planId: plan.planId, path })))
  return known.get(path)!
}

/**
 * The fields that narrow a preview to the selection. `unclear` are files in which an unticked hunk no longer
 * exists, or no other does. They must be unticked, since the lines that were to stay may now be in any hunk.
 */
export async function narrowing(selection: Selection, whole: Plan) {
  const chosen = chosenPaths(selection, whole)
  const paths = chosen.filter(path => !selection.hunksOff.has(path))
  const skip = whole.changes.map(({ path }) => path).filter(path => selection.off.has(path))
  const hunks: [string, string[]][] = []
  const unclear: string[] = []
  for (const path of chosen) {
    const unticked = selection.hunksOff.get(path)
    if (!unticked) continue
    const ids = (await diffIn(whole, path)).hunks.map(({ id }) => id)
    const ticked = ids.filter(id => !unticked.includes(id))
    if (ticked.length > 0 && unticked.every(id => ids.includes(id))) hunks.push([path, ticked])
    else unclear.push(path)
  }
  const fields = {
    paths,
    skip: skip.length > 0 ? skip : undefined,
    hunks: hunks.length > 0 ? Object.fromEntries(hunks) : undefined,
  }
  return { fields, unclear }
}
