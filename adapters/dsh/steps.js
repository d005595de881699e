// Steps. One is known by the id of the model's answer, which forks and log migrations keep.
import { service } from './calls.js'
import { isFromPerson, readLog, shortValues } from './conversation.js'

/** @typedef {import('./calls.js').Agent} Agent */
/** @typedef {import('./conversation.js').LogEvent} LogEvent */

/** Follows which step each agent is in. */
export class Steps {
  /** @type {WeakMap<object, {id: string, hasTools: boolean}>} by session */
  #current = new WeakMap()
  #ctx

  /** @param {import('./calls.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
  }

  /**
   * A subagent stays in the step that started it.
   * @param {Agent} agent
   */
  created({ session }) {
    const parent = session.header.origin === 'subagent' && service(this.#ctx, 'agents').get(session.header.parentSession)
    if (parent) this.#current.set(session, { id: this.idOf(parent), hasTools: true })
  }

  /**
   * @param {any} session
   * @param {string} id
   */
  answered(session, id) {
    if (session.header.origin !== 'subagent') this.#current.set(session, { id, hasTools: false })
  }

  /** @param {Agent} agent */
  idOf({ session }) {
    return this.#current.get(session)?.id ?? ''
  }

  /**
   * True once for each step, at its first tool.
   * @param {Agent} agent
   */
  opens({ session }) {
    const step = this.#current.get(session)
    return step?.hasTools === false && (step.hasTools = true)
  }
}

/**
 * @param {import('./calls.js').Host} host
 * @returns {import('./calls.js').Calls}
 */
export function stepCalls({ ctx }) {
  return {
    'log.steps': { run: async ({ sessionId, id }) => stepsAround((await readLog(ctx, sessionId)).events, id) },
    'log.exchange': { run: async ({ sessionId, callId }) => exchangeOf((await readLog(ctx, sessionId)).events, callId) },
  }
}

/**
 * The steps that called tools, of the one message that has `id`, or has a step or a tool call with it.
 * @param {readonly LogEvent[]} events
 * @param {string} id
 */
function stepsAround(events, id) {
  /** @type {{id: string, steps: {id: string, calls: any[]}[]}[]} */
  const messages = []
  for (const { type, data } of events) {
    if (type === 'user/message' && isFromPerson(data)) messages.push({ id: data.id, steps: [] })
    const calls = type === 'assistant/message' ? data.message.content.filter((/** @type {any} */ block) => block.type === 'tool-call') : []
    if (calls.length) messages.at(-1)?.steps.push({ id: data.message.id, calls })
  }
  const found = messages.findLast(each => [each, ...each.steps, ...each.steps.flatMap(step => step.calls)].some(one => one.id === id))
  return (found?.steps ?? []).map(step => ({
    id: step.id,
    messageId: found?.id,
    calls: step.calls.map(call => ({ id: call.id, name: call.name, arguments: shortValues(parsed(call.arguments)) })),
  }))
}

/**
 * A tool call's whole arguments, and the text of its result.
 * @param {readonly LogEvent[]} events
 * @param {string} callId
 */
function exchangeOf(events, callId) {
  const asked = events.flatMap(({ type, data }) => (type === 'assistant/message' ? data.message.content : []))
  const result = events.findLast(({ type, data }) => type === 'tool/result' && data.message.source?.callId === callId)
  // 0.1 wraps the blocks in one more.
  const blocks = result?.data.message.content.flatMap((/** @type {any} */ block) => block.content ?? block) ?? []
  return [parsed(asked.findLast(block => block.id === callId)?.arguments), blocks.map((/** @type {any} */ block) => block.text ?? '').join('')]
}

/** @param {string} text a model's arguments, which need not be JSON */
function parsed(text) {
  try {
    return JSON.parse(text)
  } catch {
    return {}
  }
}
