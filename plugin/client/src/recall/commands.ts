/** `/recall` and `/undo-recall` only ask for the dialog. */

import { call, currentSession, isConnected, onCommand, onEvent, refetch, toastError, whileLoaded } from '../frame'
import { ask } from './actions'
import type { HistoryItem, Items, Operation } from './wire'

interface Requested {
  sessionId: string
  messageId?: string | null
  operationId?: string | null
}

function open({ sessionId, messageId, operationId }: Requested): void {
  if (messageId) ask({ purpose: 'message', sessionId, target: { messageId } })
  else if (operationId) ask({ purpose: 'undo', sessionId, target: { operationId } })
}

/** What the server's event would have said, had there been a socket. */
async function openWithoutEvent(sessionId: string, command: string): Promise<void> {
  if (command === 'recall') {
    const { items } = await call<Items<HistoryItem>>('history/list', { sessionId })
    open({ sessionId, messageId: items.findLast(({ kind }) => kind === 'message')?.messageId })
  } else if (command === 'undo-recall') {
    const { items } = await call<Items<Operation>>('operations/list', { sessionId })
    const latest = items.findLast(({ kind, undone, shownSessionId }) => kind === 'recall' && !undone && shownSessionId === sessionId)
    open({ sessionId, operationId: latest?.id })
  } else if (command === 'checkpoint') refetch()
}

export function followCommands(): void {
  whileLoaded(() =>
    onEvent<Requested>('recall.requested', request => {
      if (!document.hidden && request.sessionId === currentSession()) open(request)
    }),
  )
  whileLoaded(() =>
    onCommand((sessionId, command) => {
      if (!isConnected()) openWithoutEvent(sessionId, command).catch(toastError)
    }),
  )
}
