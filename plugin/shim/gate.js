// Carries host events to the sidecar, and keeps tools behind their checkpoints.
//
// The rule: a message's checkpoint may be offered only if no tool ran before it was complete. So whenever a
// tool goes on without the sidecar's word, no sidecar is left that could finish one, and the next is told `late`.
import { within } from './within.js'

/** @typedef {import('../../adapters/dsh/hooks.js').HostEvent} HostEvent */

/** The handler gives up at the timeout itself. This much later, the sidecar counts as hung. */
const GRACE_MS = 2_000
/** A wait looks again this often at a timeout that the person may have changed. */
const RECHECK_MS = 1_000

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
    const since = performance.now()
    const left = () => since + supervisor.gateTimeoutMs - performance.now()
    // Once one tool has outwaited a slow start, the next has nothing to wait for.
    const allLost = this.hasUnsettled && [...this.#unsettled].every(message => message.late)
    if (!allLost) await supervisor.until(() => supervisor.phase !== 'starting', left(), signal)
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
    for (const message of this.#unsettled) message.late = true
  }
}
