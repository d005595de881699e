/** What has happened in git since the checkpoint, and the one choice of whether that goes back. */

import { useMemo, useState } from 'react'
import { Banner, Checkbox, Icon, type Notice, noticeText, visible, WindowedList } from '../../frame'
import { Indented } from '../diff/DiffView'
import { t } from '../strings'
import type { Plan, RepositoryChange } from '../wire'
import { type GitRow, layOutGit } from './gitRows'

const FIRST_SUBJECTS = 3
const MOST_NAMED = 3

export const isBranchChange = ({ code }: Notice) => code === 'branch-changed'
export const staysInGit = ({ code }: Notice) => code === 'repository-stays'
export const gitGoesBack = ({ repository }: Plan) => repository.some(({ chosen }) => chosen)

/** Empty if nothing has happened in git. */
export function gitVerdict({ repository }: Plan): string {
  if (repository.length === 0) return ''
  const going = repository.filter(({ chosen }) => chosen).length
  return t(going === 0 ? 'git.stays' : going < repository.length ? 'git.goesInPart' : 'git.goes')
}

/** One line for the warnings of what stays. Each names a change, except the last of many, which counts them all. */
export function StaysInGit({ warnings }: { warnings: Notice[] }) {
  if (warnings.length === 0) return null
  const names = warnings.flatMap(({ causes }) => causes?.what ?? []).slice(0, MOST_NAMED).map(what => visible(noticeText(what)))
  const rest = Number(warnings.at(-1)!.values?.count ?? warnings.length) - names.length
  return <div>{t('git.stayed', { what: names.join(t('comma')) + (rest > 0 ? ` ${t('more', { count: rest })}` : '') })}</div>
}

export function BranchChange({ warning }: { warning: Notice }) {
  return (
    <Banner tone="warning">
      <strong className="tb-losses">{visible(noticeText(warning))}</strong>
    </Banner>
  )
}

function Facts({ text, change: { path, by, chosen } }: { text: string; change: RepositoryChange }) {
  return (
    <>
      <span className="tb-clip" title={text}>
        {text}
      </span>
      {path !== '.' && (
        <span className="tb-clip tb-muted" title={visible(path)}>
          {t('git.in', { path: visible(path) })}
        </span>
      )}
      {by !== 'agent' && <span className="tb-tag">{t(`by.${by}`)}</span>}
      <span className="tb-grow" />
      <span className="tb-row-note" data-action={chosen ? 'modify' : undefined}>
        {t(chosen ? 'git.rowGoes' : 'git.rowStays')}
      </span>
    </>
  )
}

function Subjects({ change: { commits, summary }, open, toggle }: { change: RepositoryChange; open: boolean; toggle(): void }) {
  const subjects = (open ? commits : commits.slice(0, FIRST_SUBJECTS)).map(visible)
  // Only the newest subjects are sent.
  const rest = Math.max(Number(summary.values?.count ?? 0), commits.length) - subjects.length
  const more = t('more', { count: rest })
  if (subjects.length === 0) return null
  return (
    <div className="tb-git-detail">
      {subjects.map((subject, index) => (
        <div key={index} className="tb-git-subject tb-clip" title={subject.slice(0, 1000)}>
          {subject.slice(0, 400)}
        </div>
      ))}
      {subjects.length < commits.length ? (
        <button type="button" className="tb-link" onClick={toggle}>
          {more}
        </button>
      ) : (
        rest > 0 && more
      )}
    </div>
  )
}

function GitRowView({ row, toggle }: { row: GitRow; toggle(): void }) {
  const { change, open, depth } = row
  const { reason, possible, summary } = change
  return (
    <Indented depth={depth}>
      <div className={`tb-row tb-row-git-${row.type}`}>
        <span className="tb-no-box" />
        {row.type === 'group' ? (
          <button type="button" aria-expanded={open} onClick={toggle}>
            <Facts text={t(`git.${row.what}Count`, { count: row.count })} change={change} />
            <Icon name={open ? 'ChevronDown' : 'ChevronRight'} size={12} />
          </button>
        ) : (
          <Facts text={visible(noticeText(summary))} change={change} />
        )}
      </div>
      {reason && depth === 0 && (
        <div className="tb-git-detail" data-possible={possible}>
          {visible(noticeText(reason))}
        </div>
      )}
      <Subjects change={change} open={open} toggle={toggle} />
    </Indented>
  )
}

interface Props {
  changes: RepositoryChange[]
  ticked: boolean
  setTicked(ticked: boolean): void
}

export function Git({ changes, ticked, setTicked }: Props) {
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set())
  const rows = useMemo(() => [...layOutGit(changes, opened)], [changes, opened])
  const canGo = changes.some(({ reason }) => !reason)
  const going = changes.filter(({ chosen }) => chosen).length

  function toggle(key: string) {
    const next = new Set(opened)
    if (!next.delete(key)) next.add(key)
    setOpened(next)
  }

  return (
    <div className="tb-files tb-git" role="group" aria-label={t('git')}>
      <div className="tb-files-head">
        <Checkbox checked={ticked && canGo} disabled={!canGo} onChange={setTicked}>
          {t('git.choose')}
        </Checkbox>
        <span className="tb-grow" />
        {going > 0 && <span data-action="modify">{t('git.going', { count: going })}</span>}
        {going < changes.length && <span>{t('git.staying', { count: changes.length - going })}</span>}
      </div>
      <WindowedList label={t('git.changes')} items={rows} itemKey={({ key }) => key} rowHeight={30}>
        {row => <GitRowView row={row} toggle={() => toggle(row.key)} />}
      </WindowedList>
    </div>
  )
}
