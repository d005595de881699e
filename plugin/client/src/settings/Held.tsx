/** Offers to remove excluded files from the checkpoints that were taken before they were excluded. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { Banner, call, formatBytes, noticeText, showDialog, Store, toast, useQuery } from '../frame'
import { Confirm } from './Confirm'
import { folderName } from './parts'
import { t } from './strings'
import type { Cleaned, HeldAnswer } from './wire'

/** Looking reads every store, so the other views do it only once they have excluded something. */
export const justExcluded = new Store(false)

export function Held() {
  const { data } = useQuery<HeldAnswer>('excludes/held', {}, ['settings.changed', 'storage.changed'])
  if (!data) return null
  const count = data.items.reduce((sum, item) => sum + item.checkpoints, 0)
  const action = (
    <Button variant="outline" size="sm" onClick={() => showDialog(close => <Removal held={data} close={close} />)}>
      {t('removeHeld')}
    </Button>
  )
  return (
    <>
      {count > 0 && (
        <Banner tone="warning" action={action}>
          {t('stillHeld', { count })}
        </Banner>
      )}
      {data.failed.length > 0 && <Banner tone="warning">{t('heldUnknown', { cause: noticeText(data.failed[0]) })}</Banner>}
    </>
  )
}

function Removal({ held: { version, items }, close }: { held: HeldAnswer; close(): void }) {
  async function remove() {
    const { freed, failed } = await call<Cleaned>('excludes/remove', { version })
    if (failed.length) throw new Error(failed.map(noticeText).join(' '))
    toast(t('removed', { size: formatBytes(freed) }))
  }

  return (
    <Confirm title={t('askRemove')} action={t('remove')} run={remove} close={close}>
      <ul className="tb-settings-going">
        {items.map(({ path, files, checkpoints, paths, morePaths }) => (
          <li key={path} title={path}>
            {folderName(path)} · {t('filesIn', { count: files, checkpoints: t('checkpoints', { count: checkpoints }) })}
            {paths.map(each => (
              <code key={each}>{each}</code>
            ))}
            {morePaths > 0 && t('morePaths', { count: morePaths })}
          </li>
        ))}
      </ul>
      <p>{t('removeGoes')}</p>
      <p className="tb-muted">{t('deleteStays')}</p>
    </Confirm>
  )
}
