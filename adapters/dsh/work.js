// What is at work in the host. An idle agent can still have subagents and background jobs that write files.
import { setTimeout as sleep } from 'node:timers/promises'
import { CallError, service } from './calls.js'
import { eventsOf, latest } from './conversation.js'
import { contains, presentFolder, real } from './folders.js'

/** @typedef {import('./calls.js').Context} Context */
/** @typedef {import('./calls.js').Agent} Agent */
/** @typedef {{sessionId: string, cwd: string}} Top */
/** @typedef {{agent: Agent, top: Top, job?: {id: string, label: string}}} Worker */

/** A stopped subagent or job wakes its parent a moment later, to report. */
const QUIET_MS = 250
const STOP_PATIENCE_MS = 15_000

export class Work {
  /** @type {Map<string, Top>} of subagents, by id */
  #tops = new Map()
  /** @type {Set<() => void>} */
  #listeners = new Set()
  #ctx

  /** @param {Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
  }

  /** Begin to follow the host. */
  watch() {
    const ctx = this.#ctx
    const changed = () => {
      for (const listener of [...this.#listeners]) listener()
    }
    for (const name of ['agent/created', 'agent/status', 'agent/disposed']) ctx.on(name, changed)
    ctx.inject(['jobs'], (/** @type {Context} */ { jobs }) => {
      if (!jobs.events) return void jobs.onJobsChanged?.(changed)
      jobs.events.subscribe({ owners: 'all' }, (/** @type {{type: string}} */ { type }) => {
        if (type === 'registered' || type === 'settled') changed()
      })
    })
  }

  /**
   * @param {() => void} listener called at once, before the agent that changed goes on. It must not throw.
   * @returns {() => void}
   */
  onChange(listener) {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  /** @returns {Agent[]} */
  agents() {
    return service(this.#ctx, 'agents')?.list() ?? []
  }

  /**
   * The person's session at the top of the agent's tree. It is remembered, since a parent can unload first.
   * @param {Agent} agent
   * @returns {Top}
   */
  top(agent) {
    const { origin, parentSession, cwd } = agent.session.header
    if (origin !== 'subagent') return { sessionId: agent.id, cwd }
    const parent = service(this.#ctx, 'agents').get(parentSession)
    const top = this.#tops.get(agent.id) ?? (parent ? this.top(parent) : this.#tops.get(parentSession)) ?? { sessionId: parentSession, cwd }
    this.#tops.set(agent.id, top)
    return top
  }

  /** @returns {Worker[]} */
  workers() {
    const jobs = service(this.#ctx, 'jobs')
    return this.agents().flatMap(agent => {
      const top = this.top(agent)
      if (!top.cwd) return []
      /** @type {any[]} */
      const listed = jobs?.list(jobCaller(jobs, agent)) ?? []
      const owned = listed.filter(job => (job.owner ?? job.ownerSession) === agent.id)
      const going = owned.filter(({ status }) => status === 'running' || status === 'stopping')
      return [...(agent.status === 'running' ? [{ agent, top }] : []), ...going.map(job => ({ agent, top, job }))]
    })
  }

  /** An agent that has left its workspace is listed in both places. */
  list() {
    return this.workers().flatMap(({ agent, top, job }) => {
      const kind = job ? 'job' : agent.id === top.sessionId ? 'turn' : 'subagent'
      const named = job ?? latest(eventsOf(agent.session), kind === 'turn' ? 'session/title' : 'subagent/descriptor')
      const present = presentFolder(this.#ctx, agent)
      const folders = !present || contains(real(top.cwd), real(present)) ? [top.cwd] : [top.cwd, present]
      return folders.map(cwd => ({ sessionId: top.sessionId, cwd, kind, label: String(named?.label ?? named?.title ?? '') }))
    })
  }

  /**
   * @param {string} sessionId
   * @param {boolean} leaveJobs
   */
  async stop(sessionId, leaveJobs) {
    const jobs = service(this.#ctx, 'jobs')
    const remaining = () => this.workers().filter(({ top, job }) => top.sessionId === sessionId && !(job && leaveJobs))
    if (!remaining().length) return
    let changedAt = performance.now()
    const endAll = () => {
      changedAt = performance.now()
      for (const { agent, job } of remaining()) {
        try {
          if (job) jobs.kill(job.id, jobCaller(jobs, agent), 'stopped for a recall')
          else agent.cancel({ kind: agent.id === sessionId ? 'user' : 'parent' }, { keepInbox: true })
        } catch {
          // What could not be ended is still at work at the deadline, and is reported then.
        }
      }
    }
    // A turn that is cancelled as it wakes has claimed nothing yet, so no waiting prompt is lost.
    const stopListening = this.#ctx.on('agent/status', (/** @type {{agent: Agent}} */ { agent }) => {
      if (this.top(agent).sessionId === sessionId) endAll()
    })
    try {
      const deadline = performance.now() + STOP_PATIENCE_MS
      endAll()
      while (performance.now() < deadline) {
        const wasQuiet = !remaining().length
        await sleep(wasQuiet ? QUIET_MS : QUIET_MS / 10)
        if (wasQuiet && !remaining().length && performance.now() - changedAt >= QUIET_MS) return
      }
      throw new CallError('busy', 'the work did not stop')
    } finally {
      stopListening()
    }
  }
}

/**
 * The registry that has `events` knows a job's owner by id, and the older one by agent.
 * @param {any} jobs
 * @param {Agent} agent
 */
function jobCaller(jobs, agent) {
  return 'events' in jobs ? agent.id : agent
}
