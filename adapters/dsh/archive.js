// Archiving and pins.
import { has, service } from './calls.js'
import { wrap } from './wrapping.js'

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
  // Private: from 0.2.2 on, archiving removes a clean worktree with its ignored files, and has no option not to.
  const stopSparing = wrap(service(ctx, 'worktrees')?.reclamation ?? {}, 'schedule', (reclaim, other) => other === id || reclaim(other))
  try {
    await service(ctx, 'workspaceRegistry').archiveSession(id)
  } finally {
    stopHiding()
    stopSparing()
  }
}

/** @param {Context} ctx */
export function archiveNeeds(ctx) {
  const reclaims = has(ctx, 'workspaceRegistry') && has(ctx, 'worktrees.cleanupOf')
  return ['workspaceRegistry.archiveSession', ...(reclaims ? ['worktrees.reclamation.schedule'] : [])]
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
      needs: () => archiveNeeds(ctx),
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
  }
}
