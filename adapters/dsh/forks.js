// What every fork needs after it is made. Making it differs by version: see v0_1.js and v0_2.js.
import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { has, service } from './calls.js'
import { agentOf, eventsOf, isFromPerson, latest } from './conversation.js'

/** @typedef {import('./calls.js').Context} Context */
/** @typedef {import('./calls.js').Agent} Agent */

/**
 * @param {import('./calls.js').Host} host
 * @returns {import('./calls.js').Calls}
 */
export function forkCalls({ ctx }) {
  return {
    'inbox.waiting': {
      async run({ sessionId }) {
        const { inbox } = await agentOf(ctx, sessionId)
        return [...inbox.nextStep, ...inbox.nextTurn].filter(isFromPerson)
      },
    },
    'fork.settle': {
      feature: 'fork',
      needs: () => (has(ctx, 'sessionController') ? ['sessions.flush', ...MODEL_CALLS] : ['sessions.flush']),
      async run({ sourceId, forkId }) {
        const [source, fork] = [await agentOf(ctx, sourceId), await agentOf(ctx, forkId)]
        // What was waiting at the cut, often the recalled message itself, would run ahead of the next prompt.
        fork.inbox.clear()
        copyModel(ctx, source, fork)
        copyPermissions(ctx, source, fork)
        await copyDirectory(ctx, source, fork)
        await service(ctx, 'sessions').flush(fork.session)
      },
    },
    'fork.name': {
      feature: 'title',
      needs: ['sessionTitle.rename'],
      async run({ sourceId, forkId }) {
        const [source, fork] = [await agentOf(ctx, sourceId), await agentOf(ctx, forkId)]
        const [wanted, present] = [source, fork].map(({ session }) => latest(eventsOf(session), 'session/title')?.title)
        if (wanted === undefined || wanted === present) return
        service(ctx, 'sessionTitle').rename(fork.session, wanted)
        await service(ctx, 'sessions').flush(fork.session)
      },
    },
    'fork.list': {
      feature: 'fork',
      needs: ['sessionQuery.listSessions'],
      async run({ sessionId, since }) {
        /** @type {{header: any}[]} */
        const listed = await service(ctx, 'sessionQuery').listSessions()
        return listed
          .map(({ header }) => header)
          .filter(header => header.parentSession === sessionId && header.origin !== 'subagent' && header.createdAt >= since)
          .sort((one, other) => one.createdAt - other.createdAt)
          .map(header => header.id)
      },
    },
  }
}

const MODEL_CALLS = ['resolveAgent', 'agents.selectionFor', 'agents.selectForNextRequest'].map(member => `sessionController.${member}`)

/**
 * Private: the public `selectModel` also changes the person's default model.
 * @param {Context} ctx
 * @param {Agent} source
 * @param {Agent} fork
 */
function copyModel(ctx, source, fork) {
  const agents = service(ctx, 'sessionController')?.agents
  if (!agents) return
  const wanted = agents.selectionFor(source).current
  if (!isDeepStrictEqual(wanted, agents.selectionFor(fork).current)) agents.selectForNextRequest(fork, wanted)
}

/**
 * @param {Context} ctx
 * @param {Agent} source
 * @param {Agent} fork
 */
function copyPermissions(ctx, source, fork) {
  const presets = service(ctx, 'permissionPresets')
  const preset = presets?.current(source.session) ?? 'custom'
  if (preset !== 'custom') return presets.set(fork.session, preset)
  // A custom mode is no preset that could be set, so its parts are logged as the host logs them.
  for (const type of ['sandbox/mode', 'approval/policy']) {
    const wanted = latest(eventsOf(source.session), type)
    if (wanted && !isDeepStrictEqual(wanted, latest(eventsOf(fork.session), type))) fork.session.append(type, wanted)
  }
}

/**
 * @param {Context} ctx
 * @param {Agent} source
 * @param {Agent} fork
 */
async function copyDirectory(ctx, source, fork) {
  const directories = service(ctx, 'workingDirectory')
  if (!directories) return
  // The recall may just have removed the folder that the agent was in.
  const wanted = [directories.get(source.session), source.session.header.cwd].find(folder => existsSync(folder))
  if (wanted && wanted !== directories.get(fork.session)) await directories.set(fork, wanted, new AbortController().signal)
}
