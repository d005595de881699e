/** What each workspace's checkpoints leave out, and the choice to cover it or never store it. */

import { useState } from 'react'
import { Banner, call, errorText, formatBytes, Icon, refetch, toast, useQuery, visible } from '../frame'
import { justExcluded } from './Held'
import { folderName, Waiting } from './parts'
import { t } from './strings'
import type { CoverageItem, CoverageList, StoreItem, Treatment, Usage } from './wire'

export function Coverage() {
  const { data, error } = useQuery<Usage>('storage/list', {}, ['storage.changed'])
  if (!data) return <Waiting error={error} />
  return (
    <>
      <small>{t('coverageIntro')}</small>
      <div className="tb-settings-card">
        {data.items.map(item => (
          <Workspace key={item.id} item={item} />
        ))}
        {data.items.length === 0 && <div className="tb-empty">{t('noStores')}</div>}
      </div>
    </>
  )
}

function Workspace({ item }: { item: StoreItem }) {
  const [open, setOpen] = useState(false)
  const name = folderName(item.path)
  return (
    <div className="tb-settings-coverage" role="group" aria-label={name}>
      <div className="tb-settings-line">
        <button type="button" className="tb-settings-opener tb-grow" aria-expanded={open} title={item.path} onClick={() => setOpen(!open)}>
          <Icon name={open ? 'ChevronDown' : 'ChevronRight'} size={14} />
          <span className="tb-clip">{name}</span>
          {item.folderMissing && <span className="tb-tag">{t('folderMissing')}</span>}
          <small className="tb-grow tb-clip">{item.path}</small>
        </button>
      </div>
      {open && <LeftOut workspaceId={item.id} />}
    </div>
  )
}

/** The server walks folders to measure them, so this follows no event. */
function LeftOut({ workspaceId }: { workspaceId: string }) {
  const { data, error } = useQuery<CoverageList>('coverage/list', { workspaceId })
  if (!data) return <Waiting error={error}>{t('measuring')}</Waiting>
  return (
    <div className="tb-settings-contents">
      {error && <Banner tone="error">{error}</Banner>}
      {data.items.length === 0 && <small>{t('allCovered')}</small>}
      <ul>
        {data.items.map(item => (
          <Item key={item.id} workspaceId={workspaceId} item={item} />
        ))}
      </ul>
      {data.more > 0 && <small>{t('morePaths', { count: data.more })}</small>}
    </div>
  )
}

function sizeOf({ isFolder, bytes, files, atLeast }: CoverageItem): string {
  const size = isFolder ? t('sizeInFiles', { size: formatBytes(bytes), count: files }) : formatBytes(bytes)
  return atLeast ? t('atLeast', { size }) : size
}

function Item({ workspaceId, item }: { workspaceId: string; item: CoverageItem }) {
  const { id, reason, coverable } = item
  const name = visible(item.path) + (item.isFolder ? '/' : '')
  const [busy, setBusy] = useState(false)
  const [refusal, setRefusal] = useState<string>()

  async function choose(treatment: Treatment) {
    if (busy) return
    setBusy(true)
    setRefusal(undefined)
    try {
      await call('coverage/set', { workspaceId, fileId: id, treatment })
      toast(t(`treated.${treatment}`, { name }), { key: 'coverage' })
      if (treatment === 'never') justExcluded.set(true)
      refetch()
    } catch (failure) {
      setRefusal(errorText(failure))
    }
    setBusy(false)
  }

  const button = (treatment: Treatment) => (
    <button type="button" className="tb-link" aria-disabled={busy} onClick={() => choose(treatment)}>
      {t(`treat.${treatment}`)}
    </button>
  )
  return (
    <li aria-label={name} aria-busy={busy} data-covered={reason === null}>
      <div className="tb-settings-line">
        <code className="tb-grow tb-clip" title={name}>
          {name}
        </code>
        <span className="tb-settings-size">{sizeOf(item)}</span>
      </div>
      <div className="tb-settings-line">
        <small className="tb-grow">{t(reason === null ? 'covered' : `leftOut.${reason}`)}</small>
        {(reason === null || coverable) && button(reason === null ? 'default' : 'cover')}
        {reason !== 'excluded' && button('never')}
      </div>
      {refusal && <small role="alert">{refusal}</small>}
    </li>
  )
}
