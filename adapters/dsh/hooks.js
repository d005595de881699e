// Forwards DSH's hooks, which hooks.py reads as the events of adapters/events.py.
import { isFromPerson } from './conversation.js'
import { presentFolder } from './folders.js'
import { Notes } from './notes.js'

/** @typedef {import('./calls.js').Agent} Agent */
/** @typedef {{type: string, session_id: string, cwd: string, [field: string]: unknown}} HostEvent */
/**
 * @typedef {object} Listener
 * @property {(event: HostEvent) => void} send
 * @property {(event: HostEvent, signal: AbortSignal) => Promise<void>} gate resolves when the tool may run
 */

const NEW_SESSION_MS = 5_000
const LONGEST_PATH = 32_767

/**
 * @param {import('./calls.js').Host} host
 * @param {Listener} listener
 * @returns {(messages: HostEvent[]) => HostEvent[]} brings a new sidecar up to date, with messages to send again
 */
export function forwardHooks({ ctx, stateDir, work }, listener) {
  const notes = new Notes(stateDir)
  /** @type {Map<string, import('./work.js').Top>} */
  let working = new Map()
  /** @type {Set<{top: import('./work.js').Top}>} another plugin may call a tool for an idle agent */
  const atGate = new Set()

  const noticeWork = contained(() => {
    const before = working
    working = new Map([...work.workers(), ...atGate].map(({ top }) => [top.sessionId, top]))
    for (const [id, top] of before) if (!working.has(id)) listener.send(event('WorkEnded', top))
    for (const [id, top] of working) if (!before.has(id)) listener.send(event('WorkStarted', top))
  })

  const opened = contained((/** @type {{agent: Agent, source?: string}} */ { agent, source }) => {
    if (!isPersons(agent)) return
    const { parentSession, createdAt } = agent.session.header
    // 0.1 does not say here whether the session is new or resumed.
    const isNew = source ? source === 'startup' : Date.now() - createdAt < NEW_SESSION_MS
    if (parentSession && isNew) listener.send(event('SessionForked', work.top(agent), { parent_id: parentSession }))
    listener.send(event('SessionOpened', work.top(agent)))
  })

  /** @type {(step: {agent: Agent, messages: any[]}) => boolean | undefined} */
  const sent = contained(({ agent, messages }) => {
    const ids = isPersons(agent) ? messages.filter(isFromPerson).map(message => message.id) : []
    if (ids.length) listener.send(event('MessageSent', work.top(agent), { message_ids: ids }))
    return ids.length > 0
  })

  /** @type {(tool: {agent?: Agent, name: string, arguments: any, signal: AbortSignal}) => Promise<void> | undefined} */
  const gate = contained(({ agent, name, arguments: input, signal }) => {
    if (!agent || !work.top(agent).cwd) return undefined
    const top = work.top(agent)
    const call = { tool: name, arguments: shortTexts(input), folder: contained(presentFolder)(ctx, agent) ?? top.cwd }
    const pass = () => listener.gate(event('ToolAboutToRun', top, call), signal)
    if (working.has(top.sessionId)) return pass()
    const stray = { top }
    atGate.add(stray)
    noticeWork()
    return pass().finally(() => atGate.delete(stray) && noticeWork())
  })

  const first = { prepend: true }
  work.onChange(noticeWork)
  ctx.on('agent/created', opened)
  // Nothing is awaited before `next`: a cancel during this hook loses the person's message.
  ctx.on(
    'agent/pre-step',
    async (/** @type {any} */ step, /** @type {() => Promise<any>} */ next) => {
      const fromPerson = sent(step)
      const decision = await next()
      const note = fromPerson && decision.kind !== 'reject' && notes.messageFor(step.agent.session)
      return note ? { ...decision, messages: [note, ...decision.messages] } : decision
    },
    first,
  )
  ctx.on(
    'tools/pre-execute',
    async (/** @type {any} */ tool, /** @type {() => Promise<any>} */ next) => {
      await gate(tool)
      return next()
    },
    first,
  )
  ctx.on(
    'session/event',
    contained((/** @type {any} */ session, /** @type {any} */ { type, data }) => {
      if (type === 'user/message') notes.logged(session, data.id)
    }),
  )

  for (const agent of work.agents()) opened({ agent, source: 'resume' })
  noticeWork()
  return messages => {
    const finished = messages.filter(message => !working.has(message.session_id))
    const ended = new Map(finished.map(({ session_id: sessionId, cwd }) => [sessionId, { sessionId, cwd }]))
    return [
      ...work.agents().filter(isPersons).map(agent => event('SessionOpened', work.top(agent))),
      ...[...working.values(), ...ended.values()].map(top => event('WorkStarted', top)),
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
 * Any of these may be a path. A large file's content would only slow the gate.
 * @param {object | undefined} input
 */
function shortTexts(input) {
  return Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => typeof value === 'string' && value.length <= LONGEST_PATH))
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
      console.error('dsh-takeback:', error)
      return undefined
    }
  }
}
