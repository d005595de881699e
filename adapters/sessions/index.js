/** The trash's host calls, for every version. Each step is chosen by what the host has. */

import { archive, archiveNeeds, unarchive, unarchiveNeeds } from '../dsh/archive.js'
import { CallError, has, service } from '../dsh/calls.js'
import { deleteTasks, deletionNeeds } from '../dsh/tasks.js'
import { hiddenIds, hide, revealing, seal } from './hiding.js'
import { placeOfSessions, storageCalls } from './storage.js'
import { runsCommand, terminals } from './terminals.js'

const LISTS = ['workspaceRegistry', 'sessionController']
const UNLOAD = 'agentLoop.lifecycle'

/** @param {import('../dsh/calls.js').Host} host  @returns {import('../dsh/calls.js').Calls} */
export function attach(host) {
  const { ctx } = host
  const hidden = hiddenIds(host.stateDir)
  const registry = () => service(ctx, 'workspaceRegistry')
  const agents = () => service(ctx, 'agents')
  const listed = new Promise(resolve => ctx.inject(LISTS, () => void resolve(undefined)))

  hide(ctx, hidden)
  // A load that began before the delete, or one that does not go through the lists.
  ctx.on('agent/created', (/** @type {any} */ { agent }) => void (hidden().has(agent.id) && seal(agent, hidden)))

  /** A headless host has no session list, and lacks nothing for that. @param {() => string[]} calls */
  const withList = calls => () => (registry() ? calls() : [])

  return {
    ...storageCalls(host),

    'sessions.started': {
      feature: 'trash',
      needs: [],
      async run() {
        await Promise.race([listed, Promise.resolve(service(ctx, 'loader')?.await()).catch(() => {})])
        return placeOfSessions(host)
      },
    },

    'sessions.records': {
      feature: 'trash',
      needs: [],
      run: async () => ({
        managed: Boolean(registry()),
        loaded: (service(ctx, 'sessions')?.list() ?? []).map((/** @type {any} */ session) => session.id),
        archived: registry()?.archivedSessionIds ?? [],
        pinned: registry()?.pinnedSessionIds ?? [],
        grouped: (registry()?.list() ?? []).flatMap((/** @type {any} */ workspace) => workspace.sessionIds),
      }),
    },

    'sessions.busyTerminals': {
      feature: 'trash',
      needs: [],
      async run() {
        const open = terminals(ctx)
        const busy = await Promise.all(open.map(runsCommand))
        return open
          .filter((_, index) => busy[index])
          .map(({ ownerId, label }) => {
            const agent = agents().get(ownerId)
            return { sessionId: agent ? host.work.top(agent).sessionId : ownerId, label }
          })
      },
    },

    'sessions.putAway': {
      feature: 'trash',
      needs: withList(() => [
        'sessionQuery.listSessions',
        has(ctx, 'sessionController') ? 'sessionQuery.observeSession' : 'sessionPersistence.list',
        ...archiveNeeds(ctx),
        ...unarchiveNeeds(ctx),
        ...(agents().list().slice(0, 1).every((/** @type {any} */ agent) => lifecycle(ctx, agent)) ? [] : [UNLOAD]),
      ]),
      /** @param {{sessionId: string, memberIds: string[], archiving: boolean}} request */
      async run({ sessionId, memberIds, archiving }) {
        await Promise.allSettled([service(ctx, 'sessionController')?.agents?.resumes?.get(sessionId)])
        // Nothing is awaited from this check to the seals, so no turn can start in between.
        const loaded = memberIds.map(id => agents().get(id)).filter(Boolean)
        const atWork = host.work.list().some(({ sessionId: top }) => top === sessionId)
        if (atWork || loaded.some(agent => agent.status === 'running')) throw new CallError('busy', 'it is running')
        const unloaders = loaded.map(agent => unloader(ctx, agent)).reverse()
        const unseal = loaded.map(agent => seal(agent, hidden))
        const owned = terminals(ctx).filter(({ ownerId }) => memberIds.includes(ownerId))
        try {
          // First, or a page that has the session open is left with an error in its place.
          if (archiving) await revealing(() => archive(ctx, sessionId))
          for (const unload of unloaders) await unload()
          // Unloading ends them too, but only logs it if a command survives.
          await Promise.all(owned.map(({ handle }) => handle?.terminate?.()))
        } catch (failure) {
          for (const undo of unseal) undo()
          throw failure
        }
        if (memberIds.some(id => agents().get(id))) throw new CallError('lacking', UNLOAD)
        for (const id of memberIds) ctx.emit('api-session/removed', id)
      },
    },

    'sessions.putBack': {
      feature: 'trash',
      needs: withList(() => unarchiveNeeds(ctx)),
      /** @param {{sessionId: string, cwd: string, placement: Record<string, boolean>}} request */
      async run({ sessionId, cwd, placement }) {
        if (placement.grouped) await regroup(registry(), sessionId, cwd)
        if (placement.archived) return
        await unarchive(ctx, sessionId)
        if (placement.pinned) await registry().pinSession?.(sessionId)
      },
    },

    'sessions.show': {
      feature: 'trash',
      needs: [],
      /** @param {{sessionIds: string[]}} request */
      async run({ sessionIds }) {
        // No public call retries a task that came due while its session could not be loaded.
        service(ctx, 'schedule')?.runtime?.requestDrive?.()
        const wanted = new Set(sessionIds)
        const list = await service(ctx, 'sessionController')?.list({}, new AbortController().signal)
        for (const item of list?.items ?? []) if (wanted.has(item.sessionId)) ctx.emit('api-session/added', item)
      },
    },

    'sessions.forget': {
      feature: 'purge',
      needs: withList(() => [
        ...unarchiveNeeds(ctx),
        ...(service(ctx, 'sessionProjectionCache') ? ['sessionProjectionCache.requireTable'] : []),
        ...deletionNeeds(ctx),
      ]),
      /** @param {{sessionIds: string[], tasks: boolean}} request */
      async run({ sessionIds, tasks }) {
        if (tasks) await deleteTasks(ctx, sessionIds)
        for (const id of sessionIds) {
          for (const workspace of registry().list()) await workspace.detachSession(id)
          await registry().unpinSession?.(id)
          await unarchive(ctx, id)
          // The cache has no public delete. It comes last, behind the write that unloading starts.
          await service(ctx, 'sessionProjectionCache')?.requireTable().delete(id)
        }
      },
    },
  }
}

/**
 * DSH has no public unload, so this finds the effect that owns the agent.
 * @param {any} ctx
 * @param {any} agent
 */
function lifecycle(ctx, agent) {
  const label = `${UNLOAD}(${agent.id})`
  return [...ctx.registry.values()]
    .flatMap(runtime => [...(runtime.fibers ?? [])])
    .flatMap(fiber => [...(fiber._disposables ?? [])])
    .find(disposer => disposer[Symbol.for('cordis.effect')]?.label === label)
}

/** @param {any} ctx @param {any} agent */
function unloader(ctx, agent) {
  const dispose = lifecycle(ctx, agent)
  if (!dispose) throw new CallError('lacking', UNLOAD)
  return async () => {
    // Unloading would cancel the waiting prompts. Left in the log, they are there when it is next loaded.
    agent.inbox.clear = () => {}
    await dispose()
  }
}

/**
 * Its folder may be gone, and then the session comes back ungrouped.
 * @param {any} registry
 * @param {string} sessionId
 * @param {string} cwd
 */
async function regroup(registry, sessionId, cwd) {
  if (registry.list().some((/** @type {any} */ workspace) => workspace.sessionIds.includes(sessionId))) return
  try {
    await (await registry.resolveByPath(cwd))?.attachSession(sessionId)
  } catch {}
}
