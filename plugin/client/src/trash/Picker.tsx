/** Deletes many sessions at once. On 0.1 it is also the only way to delete one that is archived. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo } from 'react'
import { common, Dialog, formatTime, sessionList, useHostList, workspaceList } from '../frame'
import { folderName, titleOf } from './api'
import { Chooser, useAction, useSearch, useSelection } from './choosing'
import { askAndDelete } from './DeleteDialog'
import { t } from './strings'

export function Picker({ close }: { close(): void }) {
  const { byId } = useHostList(sessionList())
  const { archivedSessionIds } = useHostList(workspaceList())
  const sessions = useMemo(() => {
    const archived = new Set(archivedSessionIds)
    return Object.values(byId)
      .filter(({ origin, blank }) => origin !== 'subagent' && !blank)
      .map(({ id, displayTitle, cwd = '', updatedAt = 0, running }) => {
        const tag = running ? ('running' as const) : archived.has(id) && ('archived' as const)
        return { id, title: displayTitle, cwd, updatedAt, tag }
      })
      .sort((a, b) => b.updatedAt - a.updatedAt)
  }, [byId, archivedSessionIds])
  const { found, field } = useSearch(sessions)
  const selection = useSelection(found)
  const { busy, run } = useAction()
  const { chosen } = selection

  const footer = (
    <>
      <Button variant="outline" onClick={close}>
        {common('cancel')}
      </Button>
      <Button variant="primary" disabled={busy || chosen.length === 0} onClick={() => run(() => askAndDelete(chosen, { afterDelete: close }))}>
        {t('delete')}
      </Button>
    </>
  )
  const summary = chosen.length > 0 ? t('selected', { count: chosen.length }) : t('sessions', { count: found.length })
  return (
    <Dialog title={t('pickTitle')} size="medium" onClose={close} footer={footer}>
      <div className="tb-trash-line">{field}</div>
      {found.length === 0 ? (
        <div className="tb-empty">{t(sessions.length > 0 ? 'noMatch' : 'pickEmpty')}</div>
      ) : (
        <Chooser label={t('pickTitle')} selection={selection} summary={summary} busy={busy}>
          {session => (
            <>
              <div className="tb-grow tb-trash-text" onClick={() => selection.set([session], !selection.has(session))}>
                <span className="tb-clip">{titleOf(session)}</span>
                <small>{`${folderName(session.cwd)} · ${formatTime(session.updatedAt)}`}</small>
              </div>
              {session.tag && <span className="tb-tag">{t(session.tag)}</span>}
            </>
          )}
        </Chooser>
      )}
    </Dialog>
  )
}
