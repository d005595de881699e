// The slash commands. What they do is the sidecar's `commands/run`.
import { notice } from './notice.js'

// As notices, so that the client has their translations.
const COMMANDS = [
  { name: 'checkpoint', description: notice('command', 'Save the workspace as a named checkpoint').message, input: { hint: '[label]' } },
  { name: 'recall', description: notice('command', 'Take back your last message and its file changes').message },
  { name: 'undo-recall', description: notice('command', 'Undo the last recall').message },
]

/**
 * @param {import('../../adapters/dsh/calls.js').Context} ctx
 * @param {import('./api.js').Api} api
 */
export function registerCommands(ctx, api) {
  for (const command of COMMANDS) {
    /** @param {{agent: {id: string}, rawInput: string}} typed */
    const handler = async ({ agent, rawInput }) => {
      const sidecar = await api.sidecar()
      if (!sidecar) return { kind: 'error', text: api.unavailable.message }
      try {
        const request = { sessionId: agent.id, name: command.name, input: rawInput.trim() }
        return { kind: 'success', text: (await sidecar.awaiting(sidecar.link.request('command', request))).message }
      } catch (/** @type {any} */ error) {
        return { kind: 'error', text: (error.notice ?? api.unavailable).message }
      }
    }
    ctx.inject(['commands'], (/** @type {any} */ scope) => {
      try {
        scope.effect(() => scope.commands.register({ ...command, handler }))
      } catch (error) {
        // Another plugin has the name.
        console.error(`dsh-takeback: /${command.name} is off: ${error}`)
      }
    })
  }
}
