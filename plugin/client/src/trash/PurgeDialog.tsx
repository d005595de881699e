import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { Banner, common, Dialog, formatBytes, Spinner, toast } from '../frame'
import { change, titleOf, totalBytes, type Trashed } from './api'
import { useAction } from './choosing'
import { t } from './strings'

/** It purges the sessions that it was opened with, never one that another tab deletes meanwhile. */
export function PurgeDialog({ sessions, close }: { sessions: readonly Trashed[]; close(): void }) {
  const { busy, run } = useAction()
  async function purge() {
    const purged = await change('trash/purge', sessions).finally(close)
    if (purged.length > 0) toast(t('purged', { count: purged.length, size: formatBytes(totalBytes(purged)) }))
  }
  const title = sessions.length === 1 ? t('askPurgeOne', { title: titleOf(sessions[0]) }) : t('askPurgeMany', { count: sessions.length })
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
      <p>{t('goes', { size: formatBytes(totalBytes(sessions)) })}</p>
      <p className="tb-muted">{t('stays')}</p>
    </Dialog>
  )
}
