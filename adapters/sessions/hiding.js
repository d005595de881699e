/** Keeps the sessions in the trash out of DSH's lists, and from being loaded. No public call does either. */

import { AsyncLocalStorage } from 'node:async_hooks'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { service } from '../dsh/calls.js'
import { wrap } from '../dsh/wrapping.js'

const ourOwnCall = new AsyncLocalStorage()

/**
 * Within it, the host's storage lists all sessions.
 * @template Result
 * @param {() => Result} action
 */
export const revealing = action => ourOwnCall.run(true, action)

/**
 * The file is read at each use. So it holds from the first request, before Python has started, and for
 * every host on this home.
 * @param {string} stateDir
 * @returns {() => Set<string>}
 */
export function hiddenIds(stateDir) {
  let content = Buffer.alloc(0)
  let ids = new Set()
  return () => {
    try {
      const now = readFileSync(join(stateDir, 'hidden-sessions.json'))
      if (!now.equals(content)) [content, ids] = [now, new Set(JSON.parse(now.toString()))]
    } catch {
      // With no list, the sessions are merely archived.
      ;[content, ids] = [Buffer.alloc(0), new Set()]
    }
    return ids
  }
}

/** @param {any} ctx @param {() => Set<string>} hidden */
export function hide(ctx, hidden) {
  ctx.inject(['sessionQuery'], (/** @type {any} */ scope) => {
    const query = service(scope, 'sessionQuery')
    scope.effect(() =>
      wrap(query, 'listSessions', async (list, ...values) => {
        const records = await list(...values)
        const ids = hidden()
        return records.filter((/** @type {any} */ record) => !ids.has(record.header.id))
      }),
    )
    // 0.1.1 has no `observeSession`. Its page and its loading both go by the storage's own list.
    if (!query.observeSession) scope.inject(['sessionPersistence'], (/** @type {any} */ inner) => hideInStorage(inner, hidden))
    // Asked for an id that nobody has, the host raises its own not-found error.
    scope.effect(() =>
      wrap(query, 'observeSession', (observe, id, ...rest) => observe(hidden().has(id) ? `trashed-${id}` : id, ...rest)),
    )
  })
}

/** @param {any} scope @param {() => Set<string>} hidden */
function hideInStorage(scope, hidden) {
  scope.effect(() =>
    wrap(service(scope, 'sessionPersistence'), 'list', async (list, ...values) => {
      const ids = ourOwnCall.getStore() ? new Set() : hidden()
      return (await list(...values)).filter((/** @type {{id: string}} */ header) => !ids.has(header.id))
    }),
  )
}

/**
 * A loaded agent takes prompts whatever the lists say. Until it is unloaded, the person's prompt is refused,
 * so that the page keeps it, and any other message waits in the inbox without starting a turn.
 * @param {any} agent
 * @param {() => Set<string>} hidden
 */
export function seal(agent, hidden) {
  return wrap(agent, 'send', (send, message, target, wake) => {
    if (!hidden().has(agent.id)) return send(message, target, wake)
    if (message.source?.rpcId) throw new Error('The session is in the trash.')
    return send(message, target, false)
  })
}
