/** ‹ 2/3 › between the conversations that part at one message. */

import { useEffect, useState } from 'react'
import { Icon, IconButton, refetch, toastError, useQuery } from '../frame'
import { switchVersion } from './actions'
import { useOffered } from './offered'
import { t } from './strings'
import type { Items, Versions } from './wire'

export function useVersions(sessionId: string): Versions[] {
  return useQuery<Items<Versions>>('versions/list', { sessionId }, ['recall.completed', 'trash.changed']).data?.items ?? []
}

export function Pager({ sessionId, versions }: { sessionId: string; versions: Versions }) {
  const [switching, setSwitching] = useState(false)
  const { current, sessionIds } = versions

  function go(index: number) {
    setSwitching(true)
    switchVersion(sessionId, versions, index)
      .catch(toastError)
      .finally(() => setSwitching(false))
  }

  return (
    <span className="tb-pager" role="group" aria-label={t('versions')}>
      <IconButton label={t('previousVersion')} disabled={switching || current === 0} onClick={() => go(current - 1)}>
        <Icon name="ChevronLeft" size={14} />
      </IconButton>
      {current + 1}/{sessionIds.length}
      <IconButton label={t('nextVersion')} disabled={switching || current === sessionIds.length - 1} onClick={() => go(current + 1)}>
        <Icon name="ChevronRight" size={14} />
      </IconButton>
    </span>
  )
}

export function MessagePager({ sessionId, messageId }: { sessionId: string; messageId: string }) {
  const all = useVersions(sessionId)
  // A message that has just appeared may be the one that takes the open place.
  useEffect(() => {
    if (all.some(versions => versions.messageId === null)) refetch()
  }, [messageId])
  const versions = all.find(item => item.messageId === messageId)
  return versions ? <Pager sessionId={sessionId} versions={versions} /> : null
}

function AboveComposer({ sessionId }: { sessionId: string }) {
  const versions = useVersions(sessionId).find(({ messageId }) => messageId === null)
  if (!versions) return null
  return (
    <div className="tb-open-end">
      {t('versions')}
      <Pager sessionId={sessionId} versions={versions} />
    </div>
  )
}

/** After a recall there is no message in that place yet, so its pager sits above the composer. */
export function OpenEndPager({ sessionId }: { sessionId: string }) {
  return useOffered(sessionId) ? <AboveComposer sessionId={sessionId} /> : null
}
