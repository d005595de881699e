// What every fork needs after it is made. Making it differs by version: see v0_1.js and v0_2.js.
import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { CallError, has, service } from './calls.js'
import { agentOf, eventsOf, isFromPerson, latest, readLog } from './conversation.js'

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
        // What waits in a session that cannot be loaded here stays there.
        const inbox = (await loadedIfPossible(ctx, sessionId))?.inbox
        return inbox ? [...inbox.nextStep, ...inbox.nextTurn].filter(isFromPerson) : []
      },
    },
    'fork.settle': {
      feature: 'fork',
      needs: ['sessions.flush'],
      async run({ sourceId, forkId }) {
        const fork = await agentOf(ctx, forkId)
        // What was waiting at the cut, often the recalled message itself, would run ahead of the next prompt.
        fork.inbox.clear()
        await copyPermissions(ctx, sourceId, fork)
        await service(ctx, 'sessions').flush(fork.session)
      },
    },
    'fork.equip': {
      feature: 'model',
      needs: () => (has(ctx, 'sessionController') ? MODEL_CALLS : []),
      async run({ sourceId, forkId }) {
        const [source, fork] = [await agentOf(ctx, sourceId), await agentOf(ctx, forkId)]
        copyModel(ctx, source, fork)
        await copyDirectory(ctx, source, fork)
        await service(ctx, 'sessions').flush(fork.session)
      },
    },
    'fork.name': {
      feature: 'title',
      needs: ['sessionTitle.rename'],
      async run({ sourceId, forkId }) {
        const { session } = await agentOf(ctx, forkId)
        const wanted = latest((await readLog(ctx, sourceId)).events, 'session/title')?.title
        if (wanted === undefined || wanted === latest(eventsOf(session), 'session/title')?.title) return
        service(ctx, 'sessionTitle').rename(session, wanted)
        await service(ctx, 'sessions').flush(session)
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

const PERMISSION_EVENTS = ['permission/preset', 'sandbox/mode', 'approval/policy']

/**
 * Another process may hold the session, or this build may only be able to read its log.
 * @param {Context} ctx
 * @param {string} id
 */
function loadedIfPossible(ctx, id) {
  return agentOf(ctx, id).catch(() => undefined)
}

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
 * Throws unless the fork ends up with just the permissions that the source has now.
 * @param {Context} ctx
 * @param {string} sourceId
 * @param {Agent} fork
 */
async function copyPermissions(ctx, sourceId, fork) {
  const source = await loadedIfPossible(ctx, sourceId)
  const { events } = await readLog(ctx, sourceId)
  const differing = PERMISSION_EVENTS.filter(type => !isDeepStrictEqual(latest(events, type), latest(eventsOf(fork.session), type)))
  if (differing.length === 0) return
  const presets = service(ctx, 'permissionPresets')
  const preset = (source && presets?.current(source.session)) ?? 'custom'
  if (preset !== 'custom') return presets.set(fork.session, preset)
  // There is no preset that could be set, so the parts are logged as the host logs them.
  for (const type of differing) {
    const wanted = latest(events, type)
    if (wanted) fork.session.append(type, wanted)
    else if (type !== 'permission/preset') throw new CallError('refused', `the session's ${type} is not known`)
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
