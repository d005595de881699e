// Archiving, and what follows a conversation when another takes its place.
import { has, service } from './calls.js'

/** @typedef {import('./calls.js').Context} Context */

/**
 * @param {Context} ctx
 * @param {string} id
 * @returns {boolean}
 */
export function isArchived(ctx, id) {
  return service(ctx, 'workspaceRegistry').archivedSessionIds.includes(id)
}

/**
 * The host refuses to archive a session that has scheduled tasks, and its `stopActivity` deletes them.
 * So it is not told of them for the length of the call.
 * @param {Context} ctx
 * @param {string} id
 */
export async function archive(ctx, id) {
  /** @type {(asked: {sessionId: string}, next: () => Promise<{kind: string}[]>) => Promise<unknown>} */
  const withoutTasks = async ({ sessionId }, next) =>
    (await next()).filter(({ kind }) => sessionId !== id || kind !== 'schedule')
  const stopHiding = ctx.on('workspace/session-activity', withoutTasks, { prepend: true })
  try {
    await service(ctx, 'workspaceRegistry').archiveSession(id)
  } finally {
    stopHiding()
  }
}

/** @param {Context} ctx */
export function unarchiveNeeds(ctx) {
  if (has(ctx, 'workspaceRegistry.unarchiveSession')) return []
  return ['enqueueOperation', 'requireState', 'setState'].map(member => `workspaceRegistry.${member}`)
}

/**
 * @param {Context} ctx
 * @param {string} id
 */
export async function unarchive(ctx, id) {
  const registry = service(ctx, 'workspaceRegistry')
  if (!isArchived(ctx, id)) return
  if (registry.unarchiveSession) return void (await registry.unarchiveSession(id))
  // Private: 0.1 has no call that takes an id off the list.
  await registry.enqueueOperation(() => {
    const state = registry.requireState()
    /** @type {string[]} */
    const archived = state.archivedSessionIds
    return registry.setState({ ...state, archivedSessionIds: archived.filter(other => other !== id) })
  })
}

/**
 * @param {import('./calls.js').Host} host
 * @returns {import('./calls.js').Calls}
 */
export function archiveCalls({ ctx }) {
  return {
    'archive.add': {
      feature: 'archive',
      needs: ['workspaceRegistry.archiveSession'],
      run: ({ sessionId }) => archive(ctx, sessionId),
    },
    'archive.remove': {
      feature: 'undo',
      needs: () => unarchiveNeeds(ctx),
      run: ({ sessionId }) => unarchive(ctx, sessionId),
    },
    'archive.has': {
      run: ({ sessionId }) => has(ctx, 'workspaceRegistry.archivedSessionIds') && isArchived(ctx, sessionId),
    },
    'pin.copy': {
      async run({ sourceId, targetId }) {
        const registry = service(ctx, 'workspaceRegistry')
        if (registry?.pinnedSessionIds?.includes(sourceId)) await registry.pinSession(targetId)
      },
    },
    'tasks.move': {
      feature: 'tasks',
      needs: () => (storesTasks(ctx) ? ['schedule.serialize', 'schedule.getDomain', 'schedule.emitChanged'] : []),
      run: ({ sourceId, targetId }) => (storesTasks(ctx) ? moveTasks(ctx, sourceId, targetId) : undefined),
    },
  }
}

/**
 * Builds without a catalog have no scheduled tasks outside the session's log.
 * @param {Context} ctx
 */
function storesTasks(ctx) {
  return has(ctx, 'schedule.catalog')
}

/**
 * Private: creating a task anew would change its id and restart its interval.
 * @param {Context} ctx
 * @param {string} sourceId
 * @param {string} targetId
 */
async function moveTasks(ctx, sourceId, targetId) {
  const schedule = service(ctx, 'schedule')
  const moved = await schedule.serialize(async () => {
    const table = (await schedule.getDomain()).table('tasks')
    const owned = [...table.entries()].filter(([, task]) => task.sessionId === sourceId)
    for (const [id, task] of owned) await table.put(id, { ...task, sessionId: targetId })
    return owned.length
  })
  if (moved) schedule.emitChanged()
}
