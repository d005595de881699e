/** In DSH 0.1, a session list that was on its way during a delete brings the row back. 0.1.1 is not told of a restore. */

import { call, hasArchiveView, onEvent, refreshSessions, sessionList } from '../frame'
import type { Trashed } from './api'

export function dropStaleRows(): () => void {
  let trashed: Trashed[] = []
  let count = Infinity

  function check() {
    const { byId } = sessionList().getSnapshot()
    if (!trashed.some(({ id }) => id in byId)) return
    // Once for each change. The first refresh may only join the stale request, so a second follows.
    trashed = []
    refreshSessions().then(refreshSessions).catch(() => {})
  }

  async function follow() {
    trashed = (await call<{ items: Trashed[] }>('trash/list')).items
    if (!hasArchiveView && trashed.length < count) void refreshSessions().catch(() => {})
    count = trashed.length
    check()
  }

  const stops = [sessionList().subscribe(check), onEvent('trash.changed', () => void follow().catch(() => {}))]
  return () => stops.forEach(stop => stop())
}
