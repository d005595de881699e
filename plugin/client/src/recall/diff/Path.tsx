import { visible } from '../../frame'
import { t } from '../strings'

export const isOutside = ({ path }: { path: string }) => /^(\/|[A-Z]:\/|\\\\)/.test(path)

/** When room is short the folders give way before the name does. */
export function Path({ path, folder }: { path: string; folder?: boolean }) {
  const shown = visible(path) + (folder && !path.endsWith('/') ? '/' : '')
  const cut = shown.lastIndexOf('/', shown.length - 2) + 1
  return (
    <span className="tb-path" title={shown} aria-label={shown} data-outside={isOutside({ path })}>
      <span>
        <bdi dir="ltr">{shown.slice(0, cut)}</bdi>
      </span>
      <span>{shown.slice(cut)}</span>
    </span>
  )
}

/** For a list that has no heading to set such paths apart. */
export function OutsideTag({ path }: { path: string }) {
  if (!isOutside({ path })) return null
  return (
    <span className="tb-tag" title={t('section.outside')}>
      {t('outside')}
    </span>
  )
}
