/** What one workspace's store holds. */

import { useMemo, useState } from 'react'
import { call, formatBytes, formatTime, Icon, refetch, toast, toastError, useQuery, WindowedList } from '../frame'
import { DeleteButton } from './DeleteDialog'
import { justExcluded } from './Held'
import { Waiting } from './parts'
import { t } from './strings'
import type { Contents as Answer, SessionItem, StoredCheckpoint } from './wire'

type Row = { session: SessionItem; checkpoint?: StoredCheckpoint }

const titleOf = (session: SessionItem) => (session.id === null ? t('noSession') : session.title || t('untitled'))

function nameOf({ label, position, kind }: StoredCheckpoint): string {
  return label ?? (position === null ? t(`${kind}Kind`) : t('beforeMessage', { position }))
}

async function exclude(fileId: string) {
  try {
    toast(t('nowExcluded', await call<{ pattern: string }>('excludes/add', { fileId })))
    justExcluded.set(true)
  } catch (failure) {
    toastError(failure)
  }
  refetch()
}

export function Contents({ workspaceId }: { workspaceId: string }) {
  const { data, error } = useQuery<Answer>('storage/contents', { workspaceId }, ['checkpoints.changed', 'settings.changed'])
  const [opened, setOpened] = useState<string | null>()
  const rows = useMemo(
    () =>
      (data?.sessions ?? []).flatMap((session): Row[] => [
        { session },
        ...(session.id === opened ? session.checkpoints.map(checkpoint => ({ session, checkpoint })) : []),
      ]),
    [data, opened],
  )
  if (!data) return <Waiting error={error} />

  function sessionRow(session: SessionItem) {
    const open = session.id === opened
    const request = { workspaceId, checkpointIds: session.checkpoints.map(({ id }) => id) }
    return (
      <div className="tb-settings-item">
        <button type="button" className="tb-settings-opener tb-grow" aria-expanded={open} onClick={() => setOpened(open ? undefined : session.id)}>
          <Icon name={open ? 'ChevronDown' : 'ChevronRight'} size={14} />
          <span className="tb-grow tb-clip">{titleOf(session)}</span>
          <small>{t('checkpoints', { count: session.checkpoints.length })}</small>
        </button>
        <DeleteButton what={t('allOf', { name: titleOf(session) })} count={session.checkpoints.length} request={request} />
      </div>
    )
  }

  const checkpointRow = (checkpoint: StoredCheckpoint) => (
    <div className="tb-settings-item" data-nested>
      <span className="tb-clip">{nameOf(checkpoint)}</span>
      {checkpoint.kind === 'imported' && checkpoint.position !== null && <span className="tb-tag">{t('importedKind')}</span>}
      <span className="tb-grow" />
      <small>{formatTime(checkpoint.time)}</small>
      <DeleteButton what={t('checkpointOf', { name: nameOf(checkpoint) })} count={1} request={{ workspaceId, checkpointIds: [checkpoint.id] }} />
    </div>
  )

  return (
    <div className="tb-settings-contents">
      {rows.length > 0 && <h4>{t('sessions')}</h4>}
      <WindowedList label={t('sessions')} items={rows} itemKey={row => row.checkpoint?.id ?? `session ${row.session.id}`} rowHeight={32} className="tb-settings-list">
        {({ session, checkpoint }) => (checkpoint ? checkpointRow(checkpoint) : sessionRow(session))}
      </WindowedList>
      {data.largest.length > 0 && <h4>{t('largest')}</h4>}
      {data.largest.map(file => (
        <div key={file.id} className="tb-settings-item" data-file>
          <code className="tb-grow tb-clip" title={file.path}>
            {file.path}
          </code>
          <small>{formatBytes(file.bytes)}</small>
          {file.excluded ? (
            <small className="tb-settings-action">{t('excluded')}</small>
          ) : (
            <button type="button" className="tb-link tb-settings-action" aria-label={t('excludeOne', { name: file.path })} onClick={() => exclude(file.id)}>
              {t('exclude')}
            </button>
          )}
        </div>
      ))}
    </div>
  )
}
