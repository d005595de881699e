// Reading a session's log, and sending into it.
import { randomUUID } from 'node:crypto'
import { CallError, has, service } from './calls.js'
import { isRemote } from './folders.js'
import { noteText } from './notes.js'

/** @typedef {import('./calls.js').Context} Context */
/** @typedef {{type: string, seq: number, time: number, data: any}} LogEvent */

const LANDMARKS = new Set(['turn/start', 'step/start', 'step/end', 'agent/inbox/spliced', 'user/message', 'assistant/message'])
const LONGEST_PATH = 32_767

/**
 * @param {any} session
 * @returns {readonly LogEvent[]}
 */
export function eventsOf(session) {
  return session.snapshotEvents?.() ?? session.events
}

/**
 * @param {readonly LogEvent[]} events
 * @param {string} type
 */
export function latest(events, type) {
  return events.findLast(event => event.type === type)?.data
}

/** @param {any} message */
export function isFromPerson(message) {
  return message.source?.kind === 'user'
}

/**
 * A tool's arguments. Any text may be a path, but a large file's content would only slow the gate.
 * Of a long patch, the lines that name files stay.
 * @param {object | undefined} input
 */
export function shortValues(input) {
  return Object.fromEntries(
    Object.entries(input ?? {}).flatMap(([name, value]) => {
      if (!(value?.length > LONGEST_PATH)) return [[name, value]]
      return name === 'input' && typeof value === 'string' ? [[name, value.match(/^[ \t]*\*\*\* .*/gm)?.join('\n')]] : []
    }),
  )
}

/**
 * Loads the session if need be.
 * @param {Context} ctx
 * @param {string} id
 * @returns {Promise<import('./calls.js').Agent>}
 */
export async function agentOf(ctx, id) {
  // 0.1.1 has no controller. This is its one call that loads a session and changes nothing.
  if (!ctx.get('agents').get(id)) await service(ctx, 'apiProxy')?.sessions.models({ rpcId: randomUUID(), payload: { sessionId: id } })
  const found = (await service(ctx, 'sessionController')?.resolveAgent(id)) ?? { agent: ctx.get('agents').get(id) }
  // 0.1.5 says only in the message that another process holds the log's lock.
  if (found.error?.code === 'session/writer-held' || /already owned/.test(found.error?.message)) throw new CallError('held', id)
  if (found.error) throw found.error
  if (!found.agent) throw new CallError('refused', 'the session is not open')
  return found.agent
}

/**
 * Never loads the session.
 * @param {Context} ctx
 * @param {string} id
 * @returns {Promise<{header: any, events: readonly LogEvent[]}>}
 */
export async function readLog(ctx, id) {
  const loaded = service(ctx, 'sessions').get(id)
  if (loaded) return { header: loaded.header, events: eventsOf(loaded) }
  // `readSession` throws on a fork in 0.1.5, so it serves only where there is no controller.
  if (has(ctx, 'sessionController.inspect')) {
    const { meta, events } = await service(ctx, 'sessionController').inspect(id)
    return { header: meta, events }
  }
  const query = service(ctx, 'sessionQuery')
  // From 0.2.2 on. Unlike `readSession`, it copies nothing and does not find a session in the trash.
  if (has(ctx, 'sessionController') && query.observeSession) {
    const observation = await query.observeSession(id, { projectionMode: 'none' })
    const { header, events } = observation
    observation[Symbol.dispose]()
    return { header, events }
  }
  const { session, events } = await query.readSession(id)
  return { header: session, events }
}

/**
 * From 0.2.2 on a fork does not name its parent. It begins with the same events, to the millisecond.
 * @param {readonly LogEvent[]} one
 * @param {readonly LogEvent[]} other
 * @param {number} seq
 */
export function shareEvent(one, other, seq) {
  return seq in one && one[seq].type === other[seq]?.type && one[seq].time === other[seq].time
}

/** @param {{header: any, events: readonly LogEvent[]}} log */
function sentByPerson({ header, events }) {
  if (header.origin === 'subagent') return []
  return events.filter(event => event.type === 'user/message' && isFromPerson(event.data))
}

/**
 * @param {import('./calls.js').Host} host
 * @returns {import('./calls.js').Calls}
 */
export function conversationCalls({ ctx }) {
  const reading = {
    feature: 'recall',
    needs: () => (has(ctx, 'sessionController.inspect') ? ['sessions.get'] : ['sessions.get', 'sessionQuery.readSession']),
  }
  return {
    'log.conversation': {
      ...reading,
      async run({ sessionId }) {
        // Every request about a session's files begins here.
        if (isRemote(ctx)) throw new CallError('remote', sessionId)
        const log = await readLog(ctx, sessionId)
        return { id: sessionId, cwd: log.header.cwd, messageIds: sentByPerson(log).map(event => event.data.id) }
      },
    },
    'log.messages': {
      ...reading,
      run: async ({ sessionId }) => sentByPerson(await readLog(ctx, sessionId)).map(({ data, time }) => ({ ...data, time })),
    },
    'log.outline': {
      ...reading,
      async run({ sessionId }) {
        const log = await readLog(ctx, sessionId)
        const sent = new Set(sentByPerson(log))
        return log.events
          .filter(event => LANDMARKS.has(event.type))
          .map(event => {
            const { type, seq, data } = event
            const ids = { messageId: sent.has(event) ? data.id : undefined, stepId: data.message?.id }
            return { type, seq, turn: data.turn, step: data.step, ...ids, note: noteText(data) }
          })
      },
    },
    'attachment.path': {
      ...reading,
      async run({ sessionId, attachmentId }) {
        const { events } = await readLog(ctx, sessionId)
        // A waiting prompt is in the log only as an insertion into the inbox.
        const block = events
          .flatMap(({ type, data }) => (type === 'user/message' ? [data] : type === 'agent/inbox/spliced' ? data.inserted : []))
          .flatMap(message => message.content)
          .find(({ attachment }) => attachment?.attachmentId === attachmentId)
        if (!block) return null
        const member = block.type === 'image' ? 'imageHostPath' : 'fileHostPath'
        if (!has(ctx, `attachments.${member}`)) throw new CallError('lacking', `attachments.${member}`)
        return service(ctx, 'attachments')[member](block.attachment)
      },
    },
    'message.resend': {
      ...reading,
      async run({ sessionId, text, originalSessionId, originalId }) {
        const original = sentByPerson(await readLog(ctx, originalSessionId)).find(({ data }) => data.id === originalId)
        if (!original) throw new CallError('not-found', originalId)
        const attached = original.data.content.filter((/** @type {{type: string}} */ block) => block.type !== 'text')
        // The controller's `prompt` takes only fresh uploads, not attachments that are already stored.
        const agent = await agentOf(ctx, sessionId)
        agent.followup({
          id: randomUUID(),
          role: 'user',
          content: [...(text ? [{ type: 'text', text }] : []), ...attached],
          source: { ...original.data.source, rpcId: randomUUID() },
        })
      },
    },
  }
}
