import { call, formatBytes, Icon, IconButton, showDialog, toast } from '../frame'
import { Confirm } from './Confirm'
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
  async function remove() {
    const { freed } = await call<Cleaned>(op, request)
    toast(t('deleted', { size: formatBytes(freed) }))
  }

  return (
    <Confirm title={t('askDelete', { what })} action={t('delete')} run={remove} close={close}>
      {count !== undefined && <p>{t('deleteGoes', { count })}</p>}
      <p className="tb-muted">{t('deleteStays')}</p>
    </Confirm>
  )
}
