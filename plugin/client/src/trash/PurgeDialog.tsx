import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { Banner, Checkbox, common, Dialog, formatBytes, Spinner, toast } from '../frame'
import { change, titleOf, totalBytes, type Trashed } from './api'
import { useAction } from './choosing'
import { t } from './strings'

interface Props {
  chosen: readonly Trashed[]
  /** Their earlier versions that are in the trash and were not chosen. */
  versions: readonly Trashed[]
  close(): void
}

/** It purges the sessions that it was opened with, never one that another tab deletes meanwhile. */
export function PurgeDialog({ chosen, versions, close }: Props) {
  const [withVersions, setWithVersions] = useState(true)
  const sessions = withVersions ? [...chosen, ...versions] : chosen
  const { busy, run } = useAction()
  async function purge() {
    const { done, inFull } = await change('trash/purge', sessions).finally(close)
    if (done.length > 0) toast(t(inFull ? 'purged' : 'purgedInPart', { count: done.length, size: formatBytes(totalBytes(done)) }))
  }
  const title = chosen.length === 1 ? t('askPurgeOne', { title: titleOf(chosen[0]) }) : t('askPurgeMany', { count: chosen.length })
  const footer = (
    <>
      {busy && <Spinner />}
      <Button variant="outline" data-modal-autofocus disabled={busy} onClick={close}>
        {common('cancel')}
      </Button>
      <Button variant="outline" className="tb-trash-danger" disabled={busy} onClick={() => run(purge)}>
        {t('purge')}
      </Button>
    </>
  )
  return (
    <Dialog title={title} onClose={close} footer={footer}>
      <Banner tone="warning">{t('final')}</Banner>
      {versions.length > 0 && (
        <Checkbox checked={withVersions} disabled={busy} onChange={setWithVersions}>
          {t('purgeVersions', { count: versions.length })}
        </Checkbox>
      )}
      <p>{t('goes', { size: formatBytes(totalBytes(sessions)) })}</p>
      <p className="tb-muted">{t('stays')}</p>
    </Dialog>
  )
}
