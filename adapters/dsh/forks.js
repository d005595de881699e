// Reads and sets what a fork inherits, as inheritance.py asks. Making a fork differs by version: see v0_1.js and v0_2.js.
import { randomUUID } from 'node:crypto'
import { has, service } from './calls.js'
import { agentOf, isFromPerson, latest, readLog, shareEvent } from './conversation.js'
import { messageOf, noteText } from './notes.js'

/** The text of a message that only wakes an agent. */
const EMPTY_TURN = 'The first message was recalled.'

/**
 * Ends the turn of that message without the model. It goes ahead of all present hooks, which would add messages.
 * @param {import('./calls.js').Context} ctx
 * @returns {() => void}
 */
export function dropEmptyTurns(ctx) {
  /** @type {(step: {messages: any[]}, next: () => unknown) => Promise<unknown>} */
  const hook = async ({ messages }, next) =>
    messages.some(each => noteText(each) === EMPTY_TURN) && !messages.some(isFromPerson) ? { kind: 'enter', messages: [] } : next()
  return ctx.on('agent/pre-step', hook, { prepend: true })
}

/**
 * @param {import('./calls.js').Host} host
 * @returns {import('./calls.js').Calls}
 */
export function forkCalls({ ctx }) {
  /** @type {(id: string) => Promise<any>} another process may hold the session, or this build may only be able to read its log */
  const loadedIfPossible = id => agentOf(ctx, id).catch(() => undefined)

  /** @type {(change: (agent: import('./calls.js').Agent, args: any) => unknown) => (args: any) => Promise<void>} */
  const saved = change => async args => {
    const agent = await agentOf(ctx, args.sessionId)
    await change(agent, args)
    await service(ctx, 'sessions').flush(agent.session)
  }

  return {
    'inbox.waiting': {
      async run({ sessionId }) {
        // What waits in a session that cannot be loaded here stays there.
        const inbox = (await loadedIfPossible(sessionId))?.inbox
        return inbox ? [...inbox.nextStep, ...inbox.nextTurn].filter(isFromPerson) : []
      },
    },
    'inbox.clear': { feature: 'fork', needs: ['sessions.flush'], run: saved(({ inbox }) => inbox.clear()) },
    'turn.empty': {
      run: saved(async agent => {
        const stop = dropEmptyTurns(ctx)
        try {
          agent.followup(messageOf(agent.session, randomUUID(), EMPTY_TURN, EMPTY_TURN))
          await agent.whenIdle()
        } finally {
          stop()
        }
      }),
    },
    'log.latest': {
      async run({ sessionId, types }) {
        const { events } = await readLog(ctx, sessionId)
        return Object.fromEntries(types.map((/** @type {string} */ type) => [type, latest(events, type)]))
      },
    },
    'log.tools': {
      async run({ sessionId, afterSeq }) {
        const { events } = await readLog(ctx, sessionId)
        return [...new Set(events.filter(({ type, seq }) => type === 'tool/call' && seq > afterSeq).map(({ data }) => data.name))]
      },
    },
    'log.append': { run: saved(({ session }, { type, data }) => session.append(type, data)) },
    'preset.get': {
      async run({ sessionId }) {
        const agent = await loadedIfPossible(sessionId)
        const presets = agent && service(ctx, 'permissionPresets')
        try {
          return presets?.current(agent.session)
        } catch {
          return presets.current(agent.session.events) // Before 0.1.2-alpha.2.
        }
      },
    },
    'preset.set': { run: saved(({ session }, { preset }) => service(ctx, 'permissionPresets').set(session, preset)) },
    'agent.setup': {
      feature: 'model',
      needs: () => (has(ctx, 'sessionController.agents.selectionFor') ? ['sessionController.agents.selectForNextRequest'] : []),
      async run({ sessionId }) {
        const agent = await agentOf(ctx, sessionId)
        const controller = service(ctx, 'sessionController')
        return {
          model: agent.model?.select ? agent.model.current() : controller?.agents.selectionFor(agent).current,
          team: service(ctx, 'agentTeams')?.isEnabled?.(agent),
          directory: service(ctx, 'workingDirectory')?.get(agent.session),
          cwd: agent.session.header.cwd,
        }
      },
    },
    // Private before 0.2.2: the public `selectModel` also changes the person's default model.
    'model.set': {
      run: saved((agent, { model }) => (agent.model?.select ? agent.model.select(model) : service(ctx, 'sessionController').agents.selectForNextRequest(agent, model))),
    },
    'team.set': { run: saved((agent, { enabled }) => service(ctx, 'agentTeams').setEnabled(agent, enabled)) },
    'directory.set': { run: saved((agent, { path }) => service(ctx, 'workingDirectory').set(agent, path, new AbortController().signal)) },
    'title.set': {
      feature: 'title',
      needs: ['sessionTitle.rename'],
      run: saved(({ session }, { title }) => service(ctx, 'sessionTitle').rename(session, title)),
    },
    'fork.list': {
      feature: 'fork',
      needs: ['sessionQuery.listSessions'],
      async run({ sessionId, since, atSeq }) {
        /** @type {{header: any}[]} */
        const listed = await service(ctx, 'sessionQuery').listSessions()
        const headers = listed.map(({ header }) => header).filter(header => header.origin !== 'subagent' && header.createdAt >= since)
        const forks = []
        for (const { id, parentSession, isSeeded } of headers.sort((one, other) => one.createdAt - other.createdAt)) {
          const isUnnamed = isSeeded && !parentSession && id !== sessionId
          const isFork = isUnnamed ? shareEvent((await readLog(ctx, id)).events, (await readLog(ctx, sessionId)).events, atSeq) : parentSession === sessionId
          if (isFork) forks.push(id)
        }
        return forks
      },
    },
  }
}
