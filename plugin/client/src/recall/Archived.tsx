/** The way back to an original on a host with no archive view, whatever has become of its fork. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo } from 'react'
import { formatTime, sessionList, toastError, useHostList, WindowedList, workspaceList } from '../frame'
import { showArchived } from './actions'
import { t } from './strings'

export function Archived({ close }: { close?(): void }) {
  const { byId } = useHostList(sessionList())
  const { archivedSessionIds } = useHostList(workspaceList())
  // The host keeps them in the order in which they were archived.
  const sessions = useMemo(
    () => archivedSessionIds.flatMap(id => byId[id] ?? []).filter(({ origin, blank }) => origin !== 'subagent' && !blank).reverse(),
    [byId, archivedSessionIds],
  )
  return (
    <section className="tb-archived" aria-label={t('archived')}>
      <h2>{t('archived')}</h2>
      <p className="tb-muted">{t('archivedIntro')}</p>
      {sessions.length === 0 ? (
        <div className="tb-empty">{t('noneArchived')}</div>
      ) : (
        <WindowedList label={t('archived')} className="tb-history" items={sessions} itemKey={({ id }) => id} rowHeight={56}>
          {({ id, displayTitle, cwd, updatedAt }) => (
            <div className="tb-entry">
              <div className="tb-grow">
                <div className="tb-clip" title={displayTitle}>
                  {displayTitle}
                </div>
                <div className="tb-entry-facts">
                  {updatedAt && <span>{formatTime(updatedAt)}</span>}
                  <span className="tb-clip" title={cwd}>
                    {cwd}
                  </span>
                </div>
              </div>
              <Button variant="outline" size="sm" onClick={() => showArchived(id).then(close, toastError)}>
                {t('showAgain')}
              </Button>
            </div>
          )}
        </WindowedList>
      )}
    </section>
  )
}
