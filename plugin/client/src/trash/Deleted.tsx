import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo, useState } from 'react'
import { Banner, common, formatBytes, formatTime, Icon, IconButton, type Notice, noticeText, showDialog, useQuery } from '../frame'
import { folderName, restore, titleOf, totalBytes, type Trashed } from './api'
import { Chooser, useAction, useSearch, useSelection, Waiting } from './choosing'
import { Preview } from './Preview'
import { PurgeDialog } from './PurgeDialog'
import { t } from './strings'

const { compare } = new Intl.Collator(undefined, { numeric: true })

const ORDERS = {
  // The server lists them as they were deleted, whatever the clock said.
  latest: items => items,
  oldest: items => items.reverse(),
  largest: items => items.sort((a, b) => b.bytes - a.bytes),
  byTitle: items => items.sort((a, b) => compare(a.title, b.title)),
  byWorkspace: items => items.sort((a, b) => compare(folderName(a.cwd), folderName(b.cwd))),
} satisfies Record<string, (items: Trashed[]) => Trashed[]>

type Order = keyof typeof ORDERS

export function Deleted() {
  const { data, error } = useQuery<{ items: Trashed[]; purgeOff: Notice | null }>('trash/list', {}, ['trash.changed'])
  return (
    <>
      <p className="tb-muted">{t('intro')}</p>
      {error && <Banner tone="error">{error}</Banner>}
      {data?.purgeOff && <Banner tone="warning">{noticeText(data.purgeOff)}</Banner>}
      {!data && !error && <Waiting>{common('loading')}</Waiting>}
      {data && (data.items.length > 0 ? <List items={data.items} canPurge={!data.purgeOff} /> : <div className="tb-empty">{t('empty')}</div>)}
    </>
  )
}

function List({ items, canPurge }: { items: Trashed[]; canPurge: boolean }) {
  const [order, setOrder] = useState<Order>('latest')
  const { found, field } = useSearch(useMemo(() => ORDERS[order]([...items]), [items, order]))
  const selection = useSelection(found)
  const { busy, run } = useAction()
  const { chosen } = selection
  const counted = chosen.length > 0 ? chosen : found
  const count = t(chosen.length > 0 ? 'selected' : 'sessions', { count: counted.length })

  function askToPurge(sessions: readonly Trashed[]) {
    const ids = new Set(sessions.map(({ id }) => id))
    const versions = items.filter(({ id, versionOf }) => versionOf && ids.has(versionOf) && !ids.has(id))
    showDialog(close => <PurgeDialog chosen={sessions} versions={versions} close={close} />)
  }

  const actions =
    chosen.length > 0 ? (
      <>
        <Button variant="outline" size="sm" disabled={busy} onClick={() => run(() => restore(chosen))}>
          {t('restore')}
        </Button>
        {canPurge && (
          <Button variant="outline" size="sm" className="tb-trash-danger" disabled={busy} onClick={() => askToPurge(chosen)}>
            {t('purge')}
          </Button>
        )}
      </>
    ) : (
      // Beside a search it would remove more than the page shows.
      canPurge &&
      found.length === items.length && (
        <Button variant="outline" size="sm" className="tb-trash-danger" disabled={busy} onClick={() => askToPurge(items)}>
          {t('emptyTrash')}
        </Button>
      )
    )

  return (
    <>
      <div className="tb-trash-line">
        {field}
        <select aria-label={t('sort')} value={order} onChange={event => setOrder(event.target.value as Order)}>
          {(Object.keys(ORDERS) as Order[]).map(value => (
            <option key={value} value={value}>
              {t(value)}
            </option>
          ))}
        </select>
      </div>
      {found.length === 0 ? (
        <div className="tb-empty">{t('noMatch')}</div>
      ) : (
        <Chooser
          label={t('trashView')}
          selection={selection}
          summary={canPurge ? `${count} · ${t('frees', { size: formatBytes(totalBytes(counted)) })}` : count}
          busy={busy}
          actions={actions}
        >
          {item => <Row item={item} busy={busy} onRestore={() => run(() => restore([item]))} onPurge={canPurge ? () => askToPurge([item]) : undefined} />}
        </Chooser>
      )}
    </>
  )
}

function Row({ item, busy, onRestore, onPurge }: { item: Trashed; busy: boolean; onRestore(): void; onPurge?(): void }) {
  const title = titleOf(item)
  const facts = [
    item.versionOf && t('version'),
    folderName(item.cwd),
    t('deletedAt', { time: formatTime(item.deletedAt) }),
    t('turns', { count: item.turns }),
    item.members > 1 && t('subagents', { count: item.members - 1 }),
    onPurge && formatBytes(item.bytes),
    item.purgeAt && t('purgeAt', { time: formatTime(item.purgeAt) }),
  ]
  const preview = () => showDialog(close => <Preview session={item} close={close} onRestore={item.restorable ? onRestore : undefined} />)
  return (
    <>
      <button type="button" className="tb-grow tb-trash-text" aria-label={t('preview', { title })} title={item.cwd} onClick={preview}>
        <span className="tb-clip">{title}</span>
        <small>{facts.filter(Boolean).join(' · ')}</small>
      </button>
      <Button variant="ghost" size="sm" aria-label={t('restoreOne', { title })} disabled={busy || !item.restorable} onClick={onRestore}>
        {t('restore')}
      </Button>
      {onPurge && (
        <IconButton label={t('purgeOne', { title })} disabled={busy} onClick={onPurge}>
          <Icon name="Trash" />
        </IconButton>
      )}
    </>
  )
}
