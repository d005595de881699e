/** `/recall` and `/undo-recall` only show a plan, and only in the page that ran them: in another, Enter could confirm it unread. */

import { call, onCommand, refetch, toastError, whileLoaded } from '../frame'
import { ask } from './actions'

type Found = { text: string } & ({ messageId: string; operationId: null } | { messageId: null; operationId: string })

async function follow(sessionId: string, name: string): Promise<void> {
  if (name === 'checkpoint') refetch()
  if (name !== 'recall' && name !== 'undo-recall') return
  const { messageId, operationId, text } = await call<Found>('commands/target', { sessionId, name })
  if (messageId !== null) ask({ purpose: 'message', sessionId, target: { messageId }, text })
  else ask({ purpose: 'undo', sessionId, target: { operationId }, text })
}

export function followCommands(): void {
  whileLoaded(() => onCommand((sessionId, command) => void follow(sessionId, command).catch(toastError)))
}
