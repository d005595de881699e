/** `/recall` and `/undo-recall` only show a plan, and only in the page that ran them: in another, Enter could confirm it unread. */

import { call, onCommand, refetch, toastError, whileLoaded } from '../frame'
import { ask } from './actions'
import type { HistoryItem, Items, Operation } from './wire'

const history = async (sessionId: string) => (await call<Items<HistoryItem>>('history/list', { sessionId })).items

async function follow(sessionId: string, command: string): Promise<void> {
  if (command === 'recall') {
    const last = (await history(sessionId)).findLast(({ kind }) => kind === 'message')
    if (last) ask({ purpose: 'message', sessionId, target: { messageId: last.id }, text: last.text })
  } else if (command === 'undo-recall') {
    const [{ items }, entries] = await Promise.all([call<Items<Operation>>('operations/list', { sessionId }), history(sessionId)])
    const last = items.findLast(({ kind, undone, shownSessionId }) => kind === 'recall' && !undone && shownSessionId === sessionId)
    if (last) ask({ purpose: 'undo', sessionId, target: { operationId: last.id }, text: entries.find(({ id }) => id === last.id)?.text })
  } else if (command === 'checkpoint') refetch()
}

export function followCommands(): void {
  whileLoaded(() => onCommand((sessionId, command) => void follow(sessionId, command).catch(toastError)))
}
