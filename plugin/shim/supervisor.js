// Keeps a sidecar running, and knows why when none is.
import { EventEmitter } from 'node:events'
import { notice } from './notice.js'
import { SidecarProcess } from './process.js'
import { findPython } from './python.js'

/** @typedef {import('./notice.js').Notice} Notice */
/**
 * `down` lies between a crash and the next start. `off` is for good.
 * @typedef {'starting' | 'up' | 'down' | 'off'} Phase
 */

const DEFAULT_GATE_TIMEOUT_MS = 60_000
const START_PATIENCE_MS = 60_000
const START_ATTEMPTS = 3
const FIRST_BACK_OFF_MS = 100
const LONGEST_BACK_OFF_MS = 30_000
const HEALTHY_AFTER_MS = 60_000
/** DSH allows all its plugins 5 s to unload. */
const STOP_PATIENCE_MS = 4_000
const LATE_START_PATIENCE_MS = 1_000

/** Emits `change` whenever `phase` or `problem` has changed, and `lost` just before that if a sidecar has died. */
export class Supervisor extends EventEmitter {
  /** @type {Phase} */
  phase = 'starting'
  /** @type {Notice | undefined} */
  problem = starting()
  /** Seeded by the clock, so that a page which waits across a reload of the plugin sees a change. */
  revision = Date.now()
  /** @type {SidecarProcess | undefined} there while the phase is `up` */
  sidecar
  gateTimeoutMs = DEFAULT_GATE_TIMEOUT_MS
  /** @type {number | undefined} when the installation last got on. It lasts until the first sidecar is up. */
  progressAt
  /** @type {SidecarProcess | undefined} */
  #process
  /** @type {NodeJS.Timeout | undefined} */
  #restart
  #crashes = 0
  #failedStarts = 0

  constructor() {
    super()
    this.setMaxListeners(0)
  }

  /**
   * @param {{home: string, stateDir: string, version: string, adapter: string, config: Record<string, unknown>}} setup
   * @param {ReturnType<typeof import('../../adapters/dsh/index.js').attachAdapter>} adapter
   */
  async start(setup, adapter) {
    if (this.phase === 'off') return
    const { python: _, ...overrides } = setup.config
    // Until the sidecar has read the settings and told us.
    if (typeof overrides.gateTimeoutMs === 'number' && overrides.gateTimeoutMs > 0) this.gateTimeoutMs = overrides.gateTimeoutMs
    try {
      const onProgress = () => {
        const isFirst = this.progressAt === undefined
        this.progressAt = performance.now()
        if (isFirst) this.#enter('starting', notice('installing', 'dsh-takeback is installing what it needs. This happens once.'))
      }
      const python = await findPython({ ...setup, onProgress })
      if (this.progressAt !== undefined) onProgress()
      this.#launch(python, { ...setup, config: overrides }, adapter)
    } catch (/** @type {any} */ error) {
      this.turnOff(error.notice ?? cannotStart(String(error)))
    }
  }

  sayThatToolsWait() {
    const told = notice('installing', 'dsh-takeback is still installing. The agent waits for it before changing files, so that you can take them back.')
    if (told.message === this.problem?.message) return
    // A headless run has no page on which to say it.
    console.error(told.message)
    this.#enter('starting', told)
  }

  /** @param {Notice} problem */
  turnOff(problem) {
    this.#enter('off', problem)
  }

  /** Lets the sidecar finish its checkpoints and save its caches, unless `atOnce`. */
  async stop({ atOnce = false }) {
    // A short headless run can end before the sidecar has heard of its message.
    if (this.#process && !atOnce) await this.until(() => this.phase !== 'starting', LATE_START_PATIENCE_MS)
    const running = this.#process
    clearTimeout(this.#restart)
    this.turnOff(starting())
    if (!running || atOnce) return running?.kill('stopped')
    const impatience = setTimeout(() => running.kill('stopped'), STOP_PATIENCE_MS)
    running.link.request('stop').catch(() => {})
    await running.ended
    clearTimeout(impatience)
  }

  /**
   * Resolves once `done()` holds, the time is up or `signal` aborts.
   * @param {() => boolean} done
   * @param {number} timeoutMs
   * @param {AbortSignal} [signal]
   * @returns {Promise<void>}
   */
  until(done, timeoutMs, signal) {
    if (done() || signal?.aborted) return Promise.resolve()
    return new Promise(resolve => {
      const finish = () => {
        clearTimeout(timer)
        this.off('change', check)
        signal?.removeEventListener('abort', finish)
        resolve()
      }
      const check = () => done() && finish()
      const timer = setTimeout(finish, timeoutMs)
      this.on('change', check)
      signal?.addEventListener('abort', finish)
    })
  }

  /**
   * @param {string} python
   * @param {Parameters<Supervisor['start']>[0]} setup
   * @param {Parameters<Supervisor['start']>[1]} adapter
   */
  #launch(python, setup, adapter) {
    if (this.phase === 'off') return
    const launchedAt = performance.now()
    let wasUp = false
    const running = (this.#process = new SidecarProcess({
      python,
      home: setup.home,
      serve: async (method, params) => {
        if (method === 'gate.timeout') return void (this.gateTimeoutMs = params.milliseconds)
        const answer = adapter.call(method, params)
        if (adapter.holds.active) running.watch()
        return answer
      },
      patienceMs: () => (wasUp ? Math.min(Math.max(this.gateTimeoutMs, 5_000), 20_000) : START_PATIENCE_MS),
      holding: () => adapter.holds.active,
      onEnd: (cause, missing) => {
        this.#process = undefined
        if (missing) this.turnOff(notice('no-python', 'Python could not be started: {cause}', { cause }))
        else if (!wasUp && ++this.#failedStarts >= START_ATTEMPTS) this.turnOff(cannotStart(cause))
        else if (this.phase !== 'off') {
          if (performance.now() - launchedAt > HEALTHY_AFTER_MS) this.#crashes = 0
          const backOff = Math.min(FIRST_BACK_OFF_MS * 2 ** this.#crashes++, LONGEST_BACK_OFF_MS)
          this.#restart = setTimeout(() => this.#relaunch(python, setup, adapter), backOff).unref()
          if (wasUp) this.emit('lost')
          this.#enter('down', notice('sidecar-stopped', 'dsh-takeback stopped ({cause}) and is starting again.', { cause }))
        }
        adapter.holds.releaseAll()
      },
    }))
    this.#enter('starting', this.#crashes || this.progressAt !== undefined ? this.problem : starting())
    running.awaiting(running.link.request('start', { ...setup, crashes: this.#crashes })).then(
      () => {
        if (this.#process !== running) return
        wasUp = true
        this.#failedStarts = 0
        this.#enter('up', undefined)
      },
      // A refusal, such as a store of a newer format, would only be repeated by the next sidecar.
      error => error.notice && this.turnOff(error.notice),
    )
  }

  /** @type {(python: string, ...rest: Parameters<Supervisor['start']>) => void} */
  #relaunch = (python, setup, adapter) => {
    try {
      this.#launch(python, setup, adapter)
    } catch (error) {
      this.turnOff(cannotStart(String(error)))
    }
  }

  /**
   * @param {Phase} phase
   * @param {Notice | undefined} problem
   */
  #enter(phase, problem) {
    if (this.phase === 'off') return
    this.phase = phase
    this.problem = problem
    if (phase !== 'starting') this.progressAt = undefined
    this.sidecar = phase === 'up' ? this.#process : undefined
    this.revision++
    this.emit('change')
  }
}

function starting() {
  return notice('starting', 'dsh-takeback is starting.')
}

/** @param {string} cause */
function cannotStart(cause) {
  return notice('sidecar-failed', 'dsh-takeback cannot start: {cause}', { cause })
}
