/** What was typed in a session's composer is kept while it is in the trash, and goes when it is purged. */

import {
  call,
  eraseDraft,
  errorCode,
  guarded,
  onEvent,
  putDraftBack,
  sessionList,
  sessionsWithDrafts,
  sessionsWithDraftsAside,
  setDraftAside,
} from '../frame'
import type { Trashed } from './api'

/** It follows the list and the trash, so a delete in another tab and a purge by age are seen too. */
export function followDrafts(): () => void {
  let listed = sessionList().getSnapshot().byId

  function onListChange() {
    const [before, now] = [listed, (listed = sessionList().getSnapshot().byId)]
    if (before === now) return
    for (const id in before) if (!(id in now)) setDraftAside(id)
    for (const id in now) if (!(id in before)) putDraftBack(id)
  }

  async function eraseDraftsOfPurged() {
    const unlisted = [...sessionsWithDrafts(), ...sessionsWithDraftsAside()].filter(id => !(id in listed))
    if (unlisted.length === 0) return
    const trashed = new Set((await call<{ items: Trashed[] }>('trash/list')).items.map(({ id }) => id))
    for (const id of unlisted) if (trashed.has(id) && !(id in listed)) setDraftAside(id)
    // Only drafts that were set aside: any other may belong to another DSH home that used this address.
    for (const sessionId of sessionsWithDraftsAside().filter(id => !trashed.has(id))) {
      await call('trash/preview', { sessionId }).catch(failure => errorCode(failure) === 'not-found' && eraseDraft(sessionId))
    }
  }

  // The next change or connection tries again.
  const check = () => void eraseDraftsOfPurged().catch(() => {})
  const stops = [
    sessionList().subscribe(() => guarded('keeping drafts', onListChange)),
    onEvent('trash.changed', check),
    onEvent('refetch', check),
  ]
  guarded('keeping drafts', () => sessionsWithDraftsAside().filter(id => id in listed).forEach(putDraftBack))
  return () => stops.forEach(stop => stop())
}
