// The JavaScript half of the adapters, as the shim sees it: hooks out, named calls in.
import * as sessions from '../sessions/index.js'
import { keepsLogFiles } from '../sessions/storage.js'
import { archiveCalls } from './archive.js'
import { pluginsLoaded } from './boot.js'
import { lacking, perform } from './calls.js'
import { conversationCalls } from './conversation.js'
import { isRemote } from './folders.js'
import { forkCalls } from './forks.js'
import { Holds } from './holds.js'
import { forwardHooks } from './hooks.js'
import { stepCalls } from './steps.js'
import { taskCalls } from './tasks.js'
import { Work } from './work.js'

/** @typedef {import('./calls.js').Calls} Calls */

const LOADING_PATIENCE_MS = 3_000

/**
 * @param {Omit<import('./calls.js').Host, 'work'>} place
 * @param {(host: import('./calls.js').Host) => Calls} versionCalls
 * @param {import('./hooks.js').Listener} listener
 */
export function attachAdapter(place, versionCalls, listener) {
  const { ctx } = place
  const work = new Work(ctx)
  const host = { ...place, work }
  const holds = new Holds(host)
  /** @type {Calls} */
  const calls = {
    ...conversationCalls(host),
    ...stepCalls(host),
    ...forkCalls(host),
    ...archiveCalls(host),
    ...taskCalls(host),
    ...versionCalls(host),
    ...sessionCalls(host),
    'work.list': { feature: 'recall', needs: ['agents.list'], run: () => work.list() },
    'work.stop': { run: ({ sessionId, leaveJobs }) => work.stop(sessionId, leaveJobs) },
    'hold.take': { run: ({ id, folder }) => holds.take(id, folder) },
    'hold.release': { run: ({ id }) => holds.release(id) },
    // Unlike `emit`, this catches a listener's rejection, which would end the host.
    'host.announce': { run: ({ name, payload }) => ctx.parallel(name, payload) },
    'host.lacks': {
      async run() {
        // Services that are still loading are not missing.
        await pluginsLoaded(ctx, LOADING_PATIENCE_MS)
        return [
          ...Object.values(calls).flatMap(call => lacking(ctx, call).map(path => ({ feature: call.feature, path }))),
          ...(isRemote(ctx) ? [{ feature: 'local-files' }] : []),
          ...(keepsLogFiles(ctx) ? [] : [{ feature: 'log-files' }]),
        ]
      },
    },
  }
  work.watch()
  return {
    holds,
    isAtWork: () => work.workers().length > 0,
    catchUp: forwardHooks(host, unlessRemote(ctx, listener)),
    /** @type {(name: string, args: unknown) => Promise<unknown>} */
    call: (name, args) => perform(ctx, calls[name], name, args),
  }
}

/**
 * @param {import('./calls.js').Context} ctx
 * @param {import('./hooks.js').Listener} listener
 * @returns {import('./hooks.js').Listener}
 */
function unlessRemote(ctx, listener) {
  return {
    send: event => void (isRemote(ctx) || listener.send(event)),
    gate: async (event, signal) => void (isRemote(ctx) || (await listener.gate(event, signal))),
  }
}

/**
 * @param {import('./calls.js').Host} host
 * @returns {Calls}
 */
function sessionCalls(host) {
  try {
    return sessions.attach(host)
  } catch (error) {
    console.error('dsh-takeback: the trash is off:', error)
    return {}
  }
}
