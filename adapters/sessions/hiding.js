/** Keeps the sessions in the trash out of DSH's lists, and from being loaded. No public call does either. */

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { service } from '../dsh/calls.js'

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

/**
 * Puts `around` in place of a method. Undoing it leaves alone a wrap that another plugin added since.
 * @param {any} target
 * @param {string} name
 * @param {(inner: (...values: any[]) => any, ...values: any[]) => any} around
 */
function wrap(target, name, around) {
  const own = Object.getOwnPropertyDescriptor(target, name)
  const inner = target[name]
  if (typeof inner !== 'function') return () => {}
  let active = true
  /** @this {any} @param {any[]} values */
  function outer(...values) {
    return active ? around(inner.bind(this), ...values) : inner.apply(this, values)
  }
  target[name] = outer
  return () => {
    active = false
    if (target[name] !== outer) return
    if (own) Object.defineProperty(target, name, own)
    else delete target[name]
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
    // Asked for an id that nobody has, the host raises its own not-found error.
    scope.effect(() =>
      wrap(query, 'observeSession', (observe, id, ...rest) => observe(hidden().has(id) ? `trashed-${id}` : id, ...rest)),
    )
  })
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
