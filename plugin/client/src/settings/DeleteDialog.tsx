import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { Banner, call, common, Dialog, errorText, formatBytes, Icon, IconButton, refetch, showDialog, Spinner, toast } from '../frame'
import { t } from './strings'
import type { Cleaned } from './wire'

interface Deletion {
  what: string
  /** Of the checkpoints that go. */
  count?: number
  op?: string
  request: object
}

export function DeleteButton(deletion: Deletion) {
  return (
    <IconButton label={t('deleteWhat', { what: deletion.what })} onClick={() => showDialog(close => <DeleteDialog {...deletion} close={close} />)}>
      <Icon name="Trash" />
    </IconButton>
  )
}

function DeleteDialog({ what, count, op = 'storage/delete', request, close }: Deletion & { close(): void }) {
  const [busy, setBusy] = useState(false)
  const [refusal, setRefusal] = useState<string>()

  async function remove() {
    setBusy(true)
    try {
      const { freed } = await call<Cleaned>(op, request)
      close()
      toast(t('deleted', { size: formatBytes(freed) }))
    } catch (failure) {
      setRefusal(errorText(failure))
      setBusy(false)
    }
    refetch()
  }

  const footer = (
    <>
      {busy && <Spinner />}
      <Button variant="outline" data-modal-autofocus disabled={busy} onClick={close}>
        {common('cancel')}
      </Button>
      <Button variant="outline" className="tb-settings-danger" disabled={busy} onClick={remove}>
        {t('delete')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('askDelete', { what })} onClose={close} footer={footer}>
      {count !== undefined && <p>{t('deleteGoes', { count })}</p>}
      <p className="tb-muted">{t('deleteStays')}</p>
      {refusal && <Banner tone="error">{refusal}</Banner>}
    </Dialog>
  )
}
