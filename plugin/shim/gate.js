// Carries host events to the sidecar, and keeps tools behind their checkpoints.
//
// The rule: a message's checkpoint may be offered only if no tool ran before it was complete. So whenever a
// tool goes on without the sidecar's word, no sidecar is left that could finish one, and the next is told `late`.
import { onlyReads } from '../../adapters/dsh/hooks.js'
import { within } from './within.js'

/** @typedef {import('../../adapters/dsh/hooks.js').HostEvent} HostEvent */

/** The handler gives up at the timeout itself. This much later, the sidecar counts as hung. */
const GRACE_MS = 2_000
/** A wait looks again this often at a timeout that the person may have changed. */
const RECHECK_MS = 1_000
/** An installation that has not got on for this long is no longer waited for. */
const STALLED_MS = 60_000

export class Gate {
  /** @type {(messages: HostEvent[]) => HostEvent[]} */
  catchUp = messages => messages
  /** @type {HostEvent[]} */
  #queued = []
  /** @type {Set<HostEvent>} messages whose checkpoints have not settled */
  #unsettled = new Set()
  #supervisor

  /** @param {import('./supervisor.js').Supervisor} supervisor */
  constructor(supervisor) {
    this.#supervisor = supervisor
    supervisor.on('lost', () => {
      this.#markLate()
      this.#queued = this.catchUp([...this.#unsettled])
    })
    supervisor.on('change', () => {
      if (supervisor.phase === 'off') this.#unsettled.clear()
      if (supervisor.phase === 'up' || supervisor.phase === 'off') for (const event of this.#queued.splice(0)) this.send(event)
    })
  }

  get hasUnsettled() {
    return this.#unsettled.size > 0
  }

  /** @param {HostEvent} event */
  send(event) {
    const { phase, sidecar } = this.#supervisor
    if (phase === 'off') return
    if (event.type === 'MessageSent') this.#unsettled.add(event)
    if (!sidecar) return void this.#queued.push(event)
    sidecar.awaiting(sidecar.link.request('event', event)).then(() => this.#unsettled.delete(event), () => {})
  }

  /**
   * Never rejects. After a cancel the host does not run the tool.
   * @param {HostEvent} event
   * @param {AbortSignal} signal
   */
  async gate(event, signal) {
    const supervisor = this.#supervisor
    let since = performance.now()
    const left = () => since + supervisor.gateTimeoutMs - performance.now()
    // Once one tool has outwaited a slow start, the next has nothing to wait for.
    const allLost = this.hasUnsettled && [...this.#unsettled].every(message => message.late)
    while (!allLost && supervisor.phase === 'starting' && !signal?.aborted) {
      const { progressAt } = supervisor
      if (progressAt !== undefined && onlyReads(event)) return this.send(event)
      const patience = progressAt === undefined ? left() : progressAt + Math.max(supervisor.gateTimeoutMs, STALLED_MS) - performance.now()
      if (patience <= 0) break
      if (progressAt !== undefined) supervisor.sayThatToolsWait()
      const { revision } = supervisor
      await supervisor.until(() => supervisor.revision !== revision, patience, signal)
      // The checkpoint then has its own time in full.
      if (progressAt !== undefined) since = performance.now()
    }
    const { sidecar } = supervisor
    if (signal?.aborted) return
    if (!sidecar) return this.#markLate()

    const settled = sidecar.awaiting(sidecar.link.request('event', event)).then(() => true, () => true)
    while (left() + GRACE_MS > 0) {
      if ((await within(settled, Math.min(left() + GRACE_MS, RECHECK_MS), signal)) || signal?.aborted) return
    }
    sidecar.kill('no answer')
  }

  #markLate() {
    for (const message of this.#unsettled) message.late ||= this.#supervisor.problem?.code === 'installing' ? 'installing' : 'stopped'
  }
}
