import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import { Banner, formatBytes, Icon, noticeText, useQuery, useStore } from '../frame'
import { Contents } from './Contents'
import { DeleteButton } from './DeleteDialog'
import { Bar, folderName, Job, useProgress, Waiting } from './parts'
import { t } from './strings'
import type { Cleaned, StoreItem, Usage } from './wire'

let cleaning: Job<Cleaned> | undefined

export function Storage() {
  const { data, error } = useQuery<Usage>('storage/list', {}, ['storage.changed', 'settings.changed', 'checkpoint.ready'])
  const job = (cleaning ??= new Job<Cleaned>('storage/clean'))
  const { running, answer, error: failure } = useStore(job)
  useEffect(() => () => void (job.getSnapshot().running || job.forget()), [])
  if (!data) return <Waiting error={error} />
  const used = formatBytes(data.bytes)
  return (
    <>
      <div className="tb-settings-line">
        <span className="tb-grow">{data.limit ? t('usedOf', { used, limit: formatBytes(data.limit) }) : t('used', { used })}</span>
        <Button variant="outline" size="sm" disabled={running} onClick={job.start}>
          {t('clean')}
        </Button>
      </div>
      {running && <Cleaning />}
      {failure && <Banner tone="error">{failure}</Banner>}
      {answer && <Outcome cleaned={answer} />}
      <div className="tb-settings-card">
        {data.items.map(item => (
          <Workspace key={item.id} item={item} share={item.bytes / Math.max(data.items[0].bytes, 1)} />
        ))}
        {data.items.length === 0 && <div className="tb-empty">{t('noStores')}</div>}
      </div>
      {data.damaged.length > 0 && (
        <div role="group" aria-label={t('damaged')}>
          <h3>{t('damaged')}</h3>
          <small>{t('damagedHint')}</small>
          {data.damaged.map(({ id, path, bytes }) => (
            <div key={id} className="tb-settings-item">
              <span className="tb-grow tb-clip" title={path}>
                {id}
              </span>
              <small>{formatBytes(bytes)}</small>
              <DeleteButton what={id} op="storage/delete-damaged" request={{ damagedId: id }} />
            </div>
          ))}
        </div>
      )}
    </>
  )
}

function Cleaning() {
  const progress = useProgress('clean-up')
  const label = progress ? t('cleaningOne', { name: folderName(progress.workspace) }) : t('cleaning')
  return (
    <Banner tone="info">
      {label}
      <Bar label={label} value={progress && (progress.done + 1) / (progress.total + 1)} />
    </Banner>
  )
}

function Outcome({ cleaned: { freed, dropped, failed, warnings } }: { cleaned: Cleaned }) {
  const troubles = [...failed, ...warnings]
  return (
    <Banner tone={troubles.length > 0 ? 'warning' : 'info'}>
      <span role="status">
        {freed > 0 ? t('freed', { size: formatBytes(freed) }) : t('nothingFreed')} {dropped > 0 && t('dropped', { count: dropped })}
      </span>
      {troubles.map((trouble, index) => (
        <span key={index}>{noticeText(trouble)}</span>
      ))}
    </Banner>
  )
}

function Workspace({ item, share }: { item: StoreItem; share: number }) {
  const [open, setOpen] = useState(false)
  const name = folderName(item.path)
  return (
    <div className="tb-settings-workspace" role="group" aria-label={name}>
      <div className="tb-settings-line">
        <button type="button" className="tb-settings-opener tb-grow" aria-expanded={open} title={item.path} onClick={() => setOpen(!open)}>
          <Icon name={open ? 'ChevronDown' : 'ChevronRight'} size={14} />
          <span className="tb-clip">{name}</span>
          {item.storeMissing && <span className="tb-tag">{t('storeMissing')}</span>}
          {item.folderMissing && <span className="tb-tag">{t('folderMissing')}</span>}
          <small className="tb-grow tb-clip">{item.path}</small>
          <small>{t('checkpoints', { count: item.checkpoints })}</small>
          <span className="tb-settings-size">{formatBytes(item.bytes)}</span>
        </button>
        <DeleteButton what={t('allOf', { name })} count={item.checkpoints} request={{ workspaceId: item.id, all: true }} />
      </div>
      <Bar role="meter" label={t('share', { name })} value={share} />
      {open && <Contents workspaceId={item.id} />}
    </div>
  )
}
