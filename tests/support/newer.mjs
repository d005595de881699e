// Loads the plugin in DSH 0.2.1, and shows it the services in the shapes that 0.2.2 and 0.2.3 document.
// DSH itself keeps its own, so a member that has gone is really gone for the plugin.
import { execFileSync } from 'node:child_process'

const plugin = await import(process.env.NEWER_PLUGIN)
export const { Config } = plugin
const ORIGINAL = Symbol.for('cordis.original')

const reshaped = (real, members) =>
  new Proxy(real, {
    get(_, name) {
      if (name === ORIGINAL || name in members) return members[name]
      return typeof real[name] === 'function' ? real[name].bind(real) : real[name]
    },
  })

export function apply(ctx, config) {
  const real = name => ctx.get(name)?.[ORIGINAL] ?? ctx.get(name)
  const reclamation = {
    schedule(sessionId) {
      const session = real('sessions').get(sessionId)
      const folder = session && real('workingDirectory').get(session)
      if (folder?.includes('/.agents/worktrees/')) execFileSync('git', ['worktree', 'remove', folder], { cwd: session.header.cwd })
    },
  }
  const shapes = {
    sessionController: controller => ({
      inspect: undefined,
      agents: reshaped(controller.agents, { selectionFor: undefined, selectForNextRequest: undefined }),
    }),
    sessionQuery: query => ({
      listSessions: async () =>
        (await query.listSessions()).map(({ header }) => ({ header: header.origin ? header : { ...header, parentSession: undefined } })),
    }),
    workspaceRegistry: registry => ({
      async archiveSession(id) {
        await registry.archiveSession(id)
        reclamation.schedule(id)
      },
    }),
    schedule: schedule => ({
      ...Object.fromEntries(['delete', 'serialize', 'getDomain'].map(name => [name, undefined])),
      catalog: async () => (await schedule.catalog()).map(({ sessionId, ...task }) => ({ ...task, target: { kind: 'session', sessionId } })),
      edit: request => editTask(schedule, real('workspaceRegistry'), request),
    }),
    sessionPersistence: () => (process.env.NEWER_DATABASE ? { root: undefined, rootPath: process.env.NEWER_DATABASE } : {}),
    fs: () => (process.env.NEWER_REMOTE ? { processPathFromHostPath: () => undefined } : {}),
  }
  ctx.on('agent/created', ({ agent }) => {
    const { agents } = real('sessionController') ?? {}
    agent.model = { current: () => agents?.selectionFor(agent).current, select: model => agents.selectForNextRequest(agent, model) }
  })
  function get(name) {
    if (name === 'worktrees') return { reclamation, cleanupOf: () => null }
    return name in shapes && real(name) ? reshaped(real(name), shapes[name](real(name))) : ctx.get(name)
  }
  globalThis.newerService = get
  plugin.apply(new Proxy(ctx, { get: (_, name) => (name === 'get' ? get : ctx[name]) }), config)
}

async function editTask(schedule, registry, { id, action, patch }) {
  const task = (await schedule.catalog()).find(each => each.id === id)
  if (!task) return { id, code: 'schedule_not_found' }
  if (action === 'delete') return schedule.delete({ sessionId: task.sessionId, id })
  if (registry.archivedSessionIds.includes(patch.target.sessionId)) throw new Error('invalid_rule')
  await schedule.serialize(async () => {
    const table = (await schedule.getDomain()).table('tasks')
    await table.put(id, { ...table.get(id), sessionId: patch.target.sessionId })
  })
  schedule.emitChanged()
  return task
}
