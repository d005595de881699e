/** A plan's files. The rows are those of the whole plan; ticked are exactly those of the plan to be applied. */

import { useEffect, useMemo, useState } from 'react'
import { Banner, Checkbox, errorText, useLocale, WindowedList } from '../../frame'
import type { Loaded } from '../diff/rows'
import { t } from '../strings'
import type { Change, Plan } from '../wire'
import { isLoss } from './Lasting'
import { type Choosing, RowView } from './RowView'
import { fileKey, layOut } from './rows'
import { chosenPaths, diffIn, type Selection, withHunksOff, withPaths } from './selection'

interface Props {
  whole: Plan
  /** Undefined while the last choice is being previewed. */
  plan?: Plan
  /** `plan`, or the one before it. */
  shown: Plan
  selection: Selection
  select(selection: Selection): void
}

const ACTIONS: Change['action'][] = ['modify', 'restore', 'delete']
const keyed = <Item extends { path: string }>(...lists: Item[][]) => new Map(lists.flat().map(item => [item.path, item]))

/** The diffs of the open files. Each new plan is asked again, since a file may have changed in between. */
function useDiffs(whole: Plan, plan: Plan | undefined, selection: Selection, paths: string[]): ReadonlyMap<string, Loaded> {
  const { askedOf, loaded } = useMemo(() => ({ askedOf: new Map<string, Plan>(), loaded: new Map<string, Loaded>() }), [whole])
  const [arrived, setArrived] = useState(0)
  useEffect(() => {
    for (const path of paths) {
      // A plan narrowed to some of a file's hunks no longer has the others.
      const holdsAll = plan && !selection.hunksOff.has(path) && plan.changes.some(change => change.path === path)
      const source = holdsAll ? plan : (askedOf.get(path) ?? whole)
      if (askedOf.get(path) === source) continue
      askedOf.set(path, source)
      diffIn(source, path)
        .then(diff => ({ diff }), failure => ({ error: errorText(failure) }))
        .then(answer => {
          if (askedOf.get(path) === source) loaded.set(path, answer)
          setArrived(count => count + 1)
        })
    }
  }, [whole, plan, paths])
  return useMemo(() => new Map(loaded), [loaded, arrived])
}

export function Files({ whole, plan, shown, selection, select }: Props) {
  const [opened, setOpened] = useState<ReadonlyMap<string, boolean>>(new Map())
  const changes = useMemo(() => keyed(whole.changes, shown.changes), [whole, shown])
  const ticked = useMemo(() => new Set(plan?.changes.map(({ path }) => path) ?? chosenPaths(selection, whole)), [whole, plan, selection])
  const openPaths = useMemo(() => [...changes.keys()].filter(path => opened.get(fileKey(path))), [changes, opened])
  const diffs = useDiffs(whole, plan, selection, openPaths)
  const attributed = !whole.keepOthers && whole.others > 0
  const locale = useLocale()
  const rows = useMemo(() => {
    const uncovered = [...keyed(whole.uncovered, shown.uncovered).values()].filter(({ routine }) => !routine)
    return [...layOut({ changes, uncovered, attributed, opened, diffs })]
  }, [changes, attributed, opened, diffs, locale])

  const choosing: Choosing = {
    attributed,
    tick(paths) {
      const chosen = paths.filter(path => ticked.has(path))
      if (chosen.length === 0) return false
      return chosen.length < paths.length || chosen.some(path => selection.hunksOff.has(path)) ? 'mixed' : true
    },
    isHunkTicked: (path, id) => ticked.has(path) && !selection.hunksOff.get(path)?.includes(id),
    hasHunksToChoose: ({ path, action }) => action === 'modify' && !selection.picked.has(path),
    choosePaths: (paths, on) => select(withPaths(selection, whole, paths, on)),
    leaveHunks: (path, ids, total) => select(withHunksOff(selection, whole, path, ids, total)),
    setOpen: (key, open) => setOpened(new Map(opened).set(key, open)),
  }

  const all = [...changes.keys()]
  const counts = ACTIONS.map(action => ({ action, count: all.filter(path => ticked.has(path) && changes.get(path)!.action === action).length }))
  return (
    <>
      {plan?.changes.some(({ path }) => selection.off.has(path)) && <Banner tone="info">{t('neededToo')}</Banner>}
      <div className="tb-files">
        <div className="tb-files-head">
          {all.length === 0 ? (
            t(rows.length > 0 || whole.warnings.some(isLoss) ? 'noneGoesBack' : 'nothingChanged')
          ) : (
            <>
              <Checkbox label={t('allFiles')} checked={choosing.tick(all)} onChange={on => choosing.choosePaths(all, on)} />
              {t(ticked.size === 0 ? 'noneChosen' : 'willBe')}
              {counts.map(({ action, count }) => count > 0 && <span key={action} data-action={action}>{t(`count.${action}`, { count })}</span>)}
            </>
          )}
        </div>
        {rows.length > 0 && (
          <WindowedList label={t('files')} items={rows} itemKey={({ key }) => key} rowHeight={30}>
            {row => <RowView row={row} choosing={choosing} />}
          </WindowedList>
        )}
      </div>
    </>
  )
}
