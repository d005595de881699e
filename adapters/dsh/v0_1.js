// The host calls that only DSH 0.1 needs. Its builds mix their traits, so each is chosen by what is there.
import { randomUUID } from 'node:crypto'
import { has, service } from './calls.js'
import { agentOf, eventsOf } from './conversation.js'

/** @typedef {import('./calls.js').Context} Context */

const FORMAT_WITH_SEED_MARKER = 4

/**
 * @param {import('./calls.js').Host} host
 * @returns {import('./calls.js').Calls}
 */
export function versionCalls({ ctx }) {
  return {
    // The host's own fork cuts only after a whole turn, and never before the first.
    'fork.seeded': {
      feature: 'fork',
      needs: ['agents.create', 'agentDefaultModel.currentSelection', 'workspaceRegistry.list'],
      async run({ sessionId, atSeq, closers }) {
        const { session } = await agentOf(ctx, sessionId)
        const controller = service(ctx, 'sessionController')
        // From this format on, a seed has to carry the host's own marker and closers.
        if (session.header.version >= FORMAT_WITH_SEED_MARKER) return (await controller.fork({ sessionId, atSeq })).sessionId

        const seed = eventsOf(session).slice(0, atSeq + 1)
        for (const closer of closers) seed.push({ ...closer, seq: seed.length, time: seed[atSeq].time })
        const { agentPreset, setup } = await composition(ctx, session)
        const { provider, model } = service(ctx, 'agentDefaultModel').currentSelection()
        const meta = { cwd: session.header.cwd, parentSession: sessionId, ...(agentPreset && { agentPreset }) }
        const seeding =
          'inheritedEventCount' in session
            ? { inheritedEventCount: seed.length, meta: { ...meta, isSeeded: true } }
            : { meta: { ...meta, seedLength: seed.length } }
        const forkId = `session-${randomUUID()}`
        // An agent is disposed with whoever created it, and this one must outlive a reload of our plugin.
        const agents = controller?.ctx.agents ?? service(ctx, 'agents')
        await agents.create({ sessionId: forkId, seed, ...seeding, agentOptions: { provider, model }, setup })
        /** @type {any[]} */
        const workspaces = service(ctx, 'workspaceRegistry').list()
        await workspaces.find(workspace => workspace.sessionIds.includes(sessionId))?.attachSession(forkId)
        return forkId
      },
    },
  }
}

/**
 * @param {Context} ctx
 * @param {any} session
 */
function composition(ctx, session) {
  // Private: only the controller's own setup lets the person switch the fork's model afterwards.
  if (has(ctx, 'sessionController.agents.composeAgent')) {
    const { agents } = service(ctx, 'sessionController')
    return agents.composeAgent(agents.presetForSession(session))
  }
  const { agentPreset } = session.header
  return { agentPreset, setup: async (/** @type {Context} */ scope) => void (await ctx.get('agentPresets')?.mount(scope, agentPreset)) }
}
