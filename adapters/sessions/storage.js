/** Sessions that DSH keeps in anything but log files. They are read through its services, and never removed. */

import { join } from 'node:path'
import { service } from '../dsh/calls.js'
import { revealing } from './hiding.js'

/**
 * Private: no public member says which storage is in use.
 * @param {any} ctx
 */
export function keepsLogFiles(ctx) {
  const storage = service(ctx, 'sessionPersistence')
  return !storage || typeof storage.root === 'string'
}

/** @param {import('../dsh/calls.js').Host} host */
export function placeOfSessions({ ctx, home }) {
  const storage = service(ctx, 'sessionPersistence')
  return { root: storage?.root ?? storage?.rootPath ?? join(home, 'sessions'), hasLogFiles: keepsLogFiles(ctx) }
}

/** @param {import('../dsh/calls.js').Host} host  @returns {import('../dsh/calls.js').Calls} */
export function storageCalls({ ctx }) {
  const needs = () => (keepsLogFiles(ctx) ? [] : ['sessionPersistence.list', 'sessionQuery.readSession'])
  return {
    'sessions.stored': {
      feature: 'trash',
      needs,
      async run() {
        /** @type {any[]} */
        const items = await revealing(() => service(ctx, 'sessionPersistence').list())
        // Before 0.1.5 an item is only the header.
        return items.map(item => ({ header: { ...(item.header ?? item), type: 'session' }, events: item.eventCount ?? 0 }))
      },
    },
    'sessions.lines': {
      feature: 'trash',
      needs,
      /** @param {{sessionId: string, types: string[]}} request */
      async run({ sessionId, types }) {
        /** @type {{events: {type: string, data: any}[]}} */
        const { events } = await revealing(() => service(ctx, 'sessionQuery').readSession(sessionId))
        return events.filter(({ type }) => types.includes(type)).map(({ type, data }) => JSON.stringify({ type, data: { ...data, stream: undefined } }))
      },
    },
  }
}
