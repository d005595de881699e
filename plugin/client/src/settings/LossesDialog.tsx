/** Asks before a limit is tightened, with what it would delete. */

import { formatBytes } from '../frame'
import { Confirm } from './Confirm'
import { folderName } from './parts'
import { t } from './strings'
import type { Losses } from './wire'

interface Props {
  name: string
  /** As the field shows it, with its unit. */
  value: string
  losses: Losses
  save(): Promise<unknown>
  close(): void
}

export function LossesDialog({ name, value, losses: { workspaces, sessions, excessBytes }, save, close }: Props) {
  return (
    <Confirm title={t('askLimit', { name, value })} action={t('applyLimit')} run={save} close={close}>
      {workspaces.length > 0 && <p>{t('limitDrops')}</p>}
      {sessions.length > 0 && <p>{t('limitPurges', { count: sessions.length })}</p>}
      {excessBytes > 0 && <p>{t('limitShrinks', { size: formatBytes(excessBytes) })}</p>}
      {workspaces.length + sessions.length > 0 && (
        <ul className="tb-settings-going">
          {workspaces.map(({ path, checkpoints }) => (
            <li key={path} title={path}>
              {folderName(path)} · {t('checkpoints', { count: checkpoints })}
            </li>
          ))}
          {sessions.map((title, index) => (
            <li key={index}>{title || t('untitled')}</li>
          ))}
        </ul>
      )}
      <p className="tb-muted">{t('final')}</p>
    </Confirm>
  )
}
