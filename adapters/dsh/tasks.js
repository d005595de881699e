// Scheduled tasks. Builds without a catalog keep them in the session's log, and need nothing here.
import { CallError, has, service } from './calls.js'

/** @typedef {import('./calls.js').Context} Context */

/**
 * From 0.2.2 on, one call changes and deletes a task, and its session is part of its `target`.
 * @param {Context} ctx
 */
const hasTargets = ctx => has(ctx, 'schedule.edit')

/** @type {(ctx: Context, members: string[]) => string[]} */
const unlessTargets = (ctx, members) => (has(ctx, 'schedule.catalog') && !hasTargets(ctx) ? members.map(each => `schedule.${each}`) : [])

/** @param {Context} ctx */
export const deletionNeeds = ctx => unlessTargets(ctx, ['delete'])

/**
 * @param {Context} ctx
 * @param {string[]} sessionIds
 * @returns {Promise<{id: string, sessionId?: string}[]>}
 */
async function tasksOf(ctx, sessionIds) {
  /** @type {any[]} */
  const all = (await service(ctx, 'schedule')?.catalog?.()) ?? []
  if (all.some(task => !(task.target?.kind ?? task.sessionId))) throw new CallError('refused', 'its scheduled tasks have a form that is not known')
  return all.filter(task => sessionIds.includes((task.target ?? task).sessionId))
}

/**
 * @param {Context} ctx
 * @param {string[]} sessionIds
 */
export async function deleteTasks(ctx, sessionIds) {
  const schedule = service(ctx, 'schedule')
  for (const { sessionId, id } of await tasksOf(ctx, sessionIds)) {
    await (hasTargets(ctx) ? schedule.edit({ id, action: 'delete' }) : schedule.delete({ sessionId, id }))
  }
}

/**
 * @param {import('./calls.js').Host} host
 * @returns {import('./calls.js').Calls}
 */
export function taskCalls({ ctx }) {
  return {
    'tasks.move': {
      feature: 'tasks',
      needs: () => unlessTargets(ctx, ['serialize', 'getDomain', 'emitChanged']),
      async run({ sourceId, targetId }) {
        const tasks = await tasksOf(ctx, [sourceId])
        if (tasks.length && !hasTargets(ctx)) return moveRows(service(ctx, 'schedule'), sourceId, targetId)
        for (const { id } of tasks) {
          const patch = { target: { kind: 'session', sessionId: targetId } }
          // As the actor, the new session is not sent a message about the change.
          const { code } = await service(ctx, 'schedule').edit({ id, action: 'update', patch }, targetId)
          if (code && code !== 'schedule_not_found') throw new CallError('refused', code)
        }
      },
    },
  }
}

/**
 * Private: creating a task anew would change its id and restart its interval.
 * @param {any} schedule
 * @param {string} sourceId
 * @param {string} targetId
 */
async function moveRows(schedule, sourceId, targetId) {
  await schedule.serialize(async () => {
    const table = (await schedule.getDomain()).table('tasks')
    for (const [id, task] of [...table.entries()]) if (task.sessionId === sourceId) await table.put(id, { ...task, sessionId: targetId })
  })
  schedule.emitChanged()
}
