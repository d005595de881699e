/** Draws one row of a plan's list. */

import type { KeyboardEvent, ReactNode } from 'react'
import { Checkbox, Icon } from '../../frame'
import { DiffView, Indented, LineCounts } from '../diff/DiffView'
import { Path } from '../diff/Path'
import { t } from '../strings'
import type { Change, Uncovered } from '../wire'
import type { Row } from './rows'

export interface Choosing {
  attributed: boolean
  tick(paths: string[]): boolean | 'mixed'
  isHunkTicked(path: string, id: string): boolean
  hasHunksToChoose(change: Change): boolean
  choosePaths(paths: string[], ticked: boolean): void
  leaveHunks(path: string, unticked: string[], total: number): void
  setOpen(key: string, open: boolean): void
}

type Props<Type extends Row['type'] = Row['type']> = { row: Extract<Row, { type: Type }>; choosing: Choosing }

function Opener({ row, choosing, box, children }: Props<'section' | 'folder' | 'file'> & { box?: ReactNode; children: ReactNode }) {
  function onKeyDown({ key }: KeyboardEvent) {
    if (key === 'ArrowRight' || key === 'ArrowLeft') choosing.setOpen(row.key, key === 'ArrowRight')
  }
  return (
    <div className={`tb-row tb-row-${row.type}`} onKeyDown={onKeyDown}>
      {box}
      <button type="button" aria-expanded={row.open} onClick={() => choosing.setOpen(row.key, !row.open)}>
        {children}
        <Icon name={row.open ? 'ChevronDown' : 'ChevronRight'} size={12} />
      </button>
    </div>
  )
}

function Box({ label, paths, choosing }: { label: string; paths: string[]; choosing: Choosing }) {
  if (paths.length === 0) return <span className="tb-no-box" />
  return <Checkbox label={label} checked={choosing.tick(paths)} onChange={on => choosing.choosePaths(paths, on)} />
}

function FileRow({ row, choosing }: Props<'file'>) {
  const { change, diff } = row
  const ticked = choosing.tick([change.path])
  return (
    <Opener row={row} choosing={choosing} box={<Box label={change.path} paths={[change.path]} choosing={choosing} />}>
      <Path path={change.path} folder={change.kind === 'folder'} />
      {choosing.attributed && change.by !== 'agent' && <span className="tb-tag">{t(`by.${change.by}`)}</span>}
      {ticked && change.merged && <span className="tb-tag">{t('merged')}</span>}
      <span className="tb-grow" />
      <LineCounts diff={diff} />
      <span className="tb-row-note" data-action={ticked ? change.action : undefined}>
        {ticked ? t(`action.${change.action}`) : t(change.action === 'restore' ? 'staysDeleted' : 'leftAlone')}
      </span>
    </Opener>
  )
}

function HunkRow({ row: { change, hunk, all, line }, choosing }: Props<'hunk'>) {
  const { path } = change
  function choose(on: boolean) {
    const unticked = all.map(({ id }) => id).filter(id => !(id === hunk.id ? on : choosing.isHunkTicked(path, id)))
    choosing.leaveHunks(path, unticked, all.length)
  }
  return (
    <div className="tb-diff tb-diff-head">
      {all.length > 1 && choosing.hasHunksToChoose(change) ? (
        <Checkbox label={t('hunkOf', { path, line })} checked={choosing.isHunkTicked(path, hunk.id)} onChange={choose}>
          {t('hunk', { line })}
        </Checkbox>
      ) : (
        <span>{t('hunk', { line })}</span>
      )}
      {hunk === all[0] && <span>{t('legend')}</span>}
    </div>
  )
}

function whyItStays({ reason, by, rebuildable, pickable }: Uncovered): string {
  if (rebuildable && !pickable) return t('rebuildable')
  if (reason !== 'kept' || !by) return t(`reason.${reason}`)
  // The agent's own change is kept only if it is not of the one message or step that goes back.
  return t(`by.${by === 'agent' ? 'later' : by}`)
}

function Content({ row, choosing }: Props) {
  switch (row.type) {
    case 'section':
      return (
        <Opener row={row} choosing={choosing}>
          <span className="tb-clip tb-grow">{row.title}</span>
          <span className="tb-row-note">{row.count.toLocaleString()}</span>
        </Opener>
      )
    case 'folder':
      return (
        <Opener row={row} choosing={choosing} box={<Box label={row.path} paths={row.paths} choosing={choosing} />}>
          <Icon name="FolderOpen" size={14} />
          <Path path={row.path} />
          <span className="tb-grow" />
          <span className="tb-row-note">{t('fileCount', { count: row.count })}</span>
        </Opener>
      )
    case 'file':
      return <FileRow row={row} choosing={choosing} />
    case 'uncovered': {
      const { path, reason, pickable, since } = row.item
      return (
        <div className="tb-row tb-row-uncovered" data-reason={reason}>
          <Box label={path} paths={pickable ? [path] : []} choosing={choosing} />
          <Path path={path} />
          <span className="tb-tag" data-since={since}>
            {t(`since.${since}`)}
          </span>
          <span className="tb-grow" />
          <span className="tb-row-note">{whyItStays(row.item)}</span>
        </div>
      )
    }
    case 'summary':
      return <DiffView row={row} />
    case 'hunk':
      return <HunkRow row={row} choosing={choosing} />
    case 'line':
      return <DiffView row={row} chosen={choosing.isHunkTicked(row.change.path, row.hunkId)} />
  }
}

export function RowView({ row, choosing }: Props) {
  return (
    <Indented depth={row.depth}>
      <Content row={row} choosing={choosing} />
    </Indented>
  )
}
