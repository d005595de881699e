import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo } from 'react'
import { Banner, formatBytes, type Notice, noticeText, refetch, showDialog, toast, useQuery } from '../frame'
import { change, folderName, type Ghost, totalBytes } from './api'
import { Chooser, useAction, useSelection, Waiting } from './choosing'
import { Preview } from './Preview'
import { t } from './strings'

export function Ghosts() {
  const { data, error } = useQuery<{ items: Ghost[]; warnings: Notice[] }>('ghosts/scan', {}, ['trash.changed'])
  const ghosts = useMemo(() => (data?.items ?? []).map(ghost => ({ ...ghost, title: ghost.title || ghost.id })), [data])
  const selection = useSelection(ghosts)
  const { busy, run } = useAction()
  const { chosen } = selection
  const counted = chosen.length > 0 ? chosen : ghosts

  async function clean() {
    const { done: cleaned } = await change('ghosts/clean', counted)
    if (cleaned.length > 0) toast(t('cleaned', { count: cleaned.length }))
  }

  const count = t(chosen.length > 0 ? 'selected' : 'ghosts', { count: counted.length })
  const action = (
    <Button variant="outline" size="sm" disabled={busy} onClick={() => run(clean)}>
      {t(chosen.length > 0 ? 'clean' : 'cleanAll')}
    </Button>
  )
  return (
    <>
      <p className="tb-muted">
        {t('ghostIntro')}{' '}
        <button type="button" className="tb-link" onClick={() => refetch()}>
          {t('scanAgain')}
        </button>
      </p>
      {error && <Banner tone="error">{error}</Banner>}
      {data?.warnings.map(warning => (
        <Banner key={warning.message} tone="warning">
          {noticeText(warning)}
        </Banner>
      ))}
      {!data && !error && <Waiting>{t('scanning')}</Waiting>}
      {data?.warnings.length === 0 && ghosts.length === 0 && <div className="tb-empty">{t('noGhosts')}</div>}
      {ghosts.length > 0 && (
        <Chooser label={t('ghostView')} selection={selection} summary={`${count} · ${formatBytes(totalBytes(counted))}`} busy={busy} actions={action}>
          {ghost => <Row ghost={ghost} />}
        </Chooser>
      )}
    </>
  )
}

function Row({ ghost }: { ghost: Ghost }) {
  const reason = `${noticeText(ghost.reason)} ${ghost.cleanable ? '' : t('byHand')}`.trim()
  return (
    <>
      <button
        type="button"
        className="tb-grow tb-trash-text"
        disabled={ghost.kind !== 'orphan'}
        onClick={() => showDialog(close => <Preview session={ghost} close={close} />)}
      >
        <span className="tb-clip">{ghost.title}</span>
        <small>{[reason, folderName(ghost.cwd), formatBytes(ghost.bytes)].filter(Boolean).join(' · ')}</small>
      </button>
      <span className="tb-tag">{t(ghost.kind)}</span>
    </>
  )
}
