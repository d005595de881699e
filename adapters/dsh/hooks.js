// Forwards DSH's hooks, which hooks.py reads as the events of adapters/events.py.
import { readFileSync } from 'node:fs'
import { eventsOf, isFromPerson, shareEvent, shortValues } from './conversation.js'
import { isRemote, presentFolder } from './folders.js'
import { dropEmptyTurns } from './forks.js'
import { Notes } from './notes.js'
import { Steps } from './steps.js'

/** @typedef {import('./calls.js').Agent} Agent */
/** @typedef {{type: string, session_id: string, cwd: string, [field: string]: unknown}} HostEvent */
/** @typedef {{agent?: Agent, name: string, callId: string, arguments: any, environment?: object, signal: AbortSignal}} ToolCall */
/** @typedef {{top: import('./work.js').Top, agents: boolean, jobs: boolean}} Working */
/**
 * @typedef {object} Listener
 * @property {(event: HostEvent) => void} send
 * @property {(event: HostEvent, signal: AbortSignal) => Promise<void>} gate resolves when the tool may run
 */

const NEW_SESSION_MS = 5_000
/** Another plugin may hold a tool after the gate. One that waited longer than this passes again. */
const HELD_MS = 200

/** @param {HostEvent} event of a tool */
export function onlyReads({ tool }) {
  return readFileSync(new URL('reading_tools.txt', import.meta.url), 'ascii').split(/\s+/).includes(String(tool))
}

/**
 * @param {import('./calls.js').Host} host
 * @param {Listener} listener
 * @returns {(messages: HostEvent[]) => HostEvent[]} brings a new sidecar up to date, with messages to send again
 */
export function forwardHooks({ ctx, stateDir, work }, listener) {
  const notes = new Notes(stateDir)
  const steps = new Steps(ctx)
  /** @type {Map<string, Working>} */
  let working = new Map()
  /** @type {Set<{top: import('./work.js').Top, job?: undefined}>} another plugin may call a tool for an idle agent */
  const atGate = new Set()
  /** @type {WeakMap<ToolCall, number>} */
  const passedAt = new WeakMap()
  /** @type {WeakMap<Agent, Map<string, ToolCall>>} the tools that have passed and not ended, by call */
  const running = new WeakMap()

  const noticeWork = contained(() => {
    const before = working
    working = new Map()
    for (const { top, job } of [...work.workers(), ...atGate]) {
      const { agents = false, jobs = false } = working.get(top.sessionId) ?? {}
      working.set(top.sessionId, { top, agents: agents || !job, jobs: jobs || Boolean(job) })
    }
    for (const [id, { top }] of before) if (!working.has(id)) listener.send(event('WorkEnded', top))
    for (const [id, now] of working) for (const change of workEvents(now, before.get(id))) listener.send(change)
  })

  const opened = contained((/** @type {{agent: Agent, source?: string}} */ { agent, source }) => {
    steps.created(agent)
    if (!isPersons(agent)) return
    const { parentSession, isSeeded, createdAt } = agent.session.header
    // 0.1 does not say here whether the session is new or resumed.
    const isNew = source ? source === 'startup' : Date.now() - createdAt < NEW_SESSION_MS
    const parent = isNew && (parentSession ?? (isSeeded && loadedSourceOf(agent, work.agents())))
    if (parent) listener.send(event('SessionForked', work.top(agent), { parent_id: parent }))
    listener.send(event('SessionOpened', work.top(agent)))
  })

  /** @type {(step: {agent: Agent, messages: any[]}) => boolean | undefined} */
  const stepStarted = contained(({ agent, messages }) => {
    const ids = isPersons(agent) ? messages.filter(isFromPerson).map(message => message.id) : []
    const top = work.top(agent)
    const folder = contained(presentFolder)(ctx, agent)
    if (top.cwd) listener.send(ids.length ? event('MessageSent', top, { message_ids: ids, folder }) : event('StepStarted', top))
    return ids.length > 0
  })

  /** @type {(type: string, agent: Agent, tool: ToolCall, fields: object) => HostEvent} */
  const toolEvent = (type, agent, { name, callId, arguments: input, environment }, fields) => {
    const top = work.top(agent)
    const folder = contained(presentFolder)(ctx, agent) ?? top.cwd
    const ids = { call_id: `${agent.id} ${callId}`, step_id: steps.idOf(agent) }
    return event(type, top, { tool: name, arguments: shortValues(input), is_local: !environment, folder, ...ids, ...fields })
  }

  /** @type {(tool: ToolCall) => Promise<void> | undefined} */
  const gate = contained(tool => {
    const { agent, signal } = tool
    if (!agent || !work.top(agent).cwd) return undefined
    const top = work.top(agent)
    const pass = async () => {
      await listener.gate(toolEvent('ToolAboutToRun', agent, tool, { opens_step: steps.opens(agent) }), signal)
      passedAt.set(tool, performance.now())
      running.set(agent, (running.get(agent) ?? new Map()).set(tool.callId, tool))
    }
    if (working.has(top.sessionId)) return pass().catch(report)
    const stray = { top }
    atGate.add(stray)
    noticeWork()
    return pass().catch(report).finally(() => atGate.delete(stray) && noticeWork())
  })

  const toolEnded = contained((/** @type {ToolCall} */ tool) => {
    const { agent } = tool
    if (agent && running.get(agent)?.delete(tool.callId)) listener.send(toolEvent('ToolEnded', agent, tool, { time: Date.now() }))
  })

  const first = { prepend: true }
  work.onChange(noticeWork)
  ctx.on('agent/created', opened)
  // Nothing is awaited before `next`: a cancel during this hook loses the person's message.
  ctx.on(
    'agent/pre-step',
    async (/** @type {any} */ step, /** @type {() => Promise<any>} */ next) => {
      const fromPerson = stepStarted(step)
      const decision = await next()
      const note = fromPerson && decision.kind !== 'reject' && notes.messageFor(step.agent.session)
      return note ? { ...decision, messages: [note, ...decision.messages] } : decision
    },
    first,
  )
  // A kill can leave one waiting in the log.
  dropEmptyTurns(ctx)
  ctx.on(
    'tools/pre-execute',
    async (/** @type {any} */ tool, /** @type {() => Promise<any>} */ next) => {
      await gate(tool)
      return next()
    },
    first,
  )
  ctx.on(
    'tools/execute',
    async (/** @type {any} */ tool, /** @type {() => Promise<any>} */ next) => {
      if (performance.now() - (passedAt.get(tool) ?? Infinity) > HELD_MS) await gate(tool)
      return next()
    },
    first,
  )
  // A tool does not run while it waits for approval, so what the person edits meanwhile is theirs.
  ctx.on(
    'approval/request',
    async (/** @type {any} */ { agent, callId }, /** @type {() => Promise<string>} */ next) => {
      const tool = running.get(agent)?.get(callId)
      if (tool) toolEnded(tool)
      const outcome = await next()
      if (tool && outcome.startsWith('allowed')) await gate(tool)
      return outcome
    },
    first,
  )
  ctx.on('tools/result', toolEnded)
  ctx.on(
    'session/event',
    contained((/** @type {any} */ session, /** @type {any} */ { type, data }) => {
      if (type === 'user/message') notes.logged(session, data.id)
      if (type === 'assistant/message') steps.answered(session, data.message.id)
    }),
  )

  for (const agent of work.agents()) opened({ agent, source: 'resume' })
  noticeWork()
  return messages => {
    if (isRemote(ctx)) return []
    const finished = messages.filter(message => !working.has(message.session_id))
    const ended = new Map(finished.map(({ session_id: sessionId, cwd }) => [sessionId, { sessionId, cwd }]))
    return [
      ...work.agents().filter(isPersons).map(agent => event('SessionOpened', work.top(agent))),
      ...[...working.values()].flatMap(now => workEvents(now)),
      ...[...ended.values()].map(top => event('WorkStarted', top)),
      ...messages,
      ...[...ended.values()].map(top => event('WorkEnded', top)),
    ]
  }
}

/**
 * @param {string} type
 * @param {import('./work.js').Top} top
 * @param {object} fields
 * @returns {HostEvent}
 */
function event(type, { sessionId, cwd }, fields = {}) {
  return { type, session_id: sessionId, cwd, ...fields }
}

/** @param {Agent} agent */
function isPersons({ session: { header } }) {
  return header.origin !== 'subagent' && Boolean(header.cwd)
}

/**
 * Of the sessions that have the fork's last inherited event, the one that was loaded first.
 * @param {Agent} fork
 * @param {Agent[]} agents
 */
function loadedSourceOf(fork, agents) {
  const [events, seq] = [eventsOf(fork.session), fork.session.inheritedEventCount - 1]
  return agents.find(each => each !== fork && isPersons(each) && shareEvent(events, eventsOf(each.session), seq))?.id
}

/**
 * @param {Working} now
 * @param {Working} [before]
 */
function workEvents({ top, agents, jobs }, before) {
  const isSame = agents === (before?.agents ?? true) && jobs === (before?.jobs ?? false)
  return [...(before ? [] : [event('WorkStarted', top)]), ...(isSame ? [] : [event('WorkChanged', top, { agents, jobs })])]
}

/** @param {unknown} error */
function report(error) {
  console.error('dsh-takeback:', error)
}

/**
 * A hook that throws ends the person's turn and loses their message.
 * @template {any[]} Arguments
 * @template Result
 * @param {(...args: Arguments) => Result} hook
 * @returns {(...args: Arguments) => Result | undefined}
 */
function contained(hook) {
  return (...args) => {
    try {
      return hook(...args)
    } catch (error) {
      return void report(error)
    }
  }
}
