// Keeps idle agents from starting while a recall changes their files.
import { contains, presentFolder, real } from './folders.js'

/** @typedef {import('./calls.js').Agent} Agent */

export class Holds {
  /** @type {Map<number, string>} */
  #folders = new Map()
  /** @type {Map<Agent, () => void>} */
  #held = new Map()
  #host

  /** @param {import('./calls.js').Host} host */
  constructor(host) {
    this.#host = host
    // An agent that is loaded, or falls idle, in the middle of a recall is held too.
    host.work.onChange(() => this.#folders.size && this.#update())
  }

  get active() {
    return this.#folders.size > 0
  }

  /**
   * @param {number} id
   * @param {string} folder
   */
  take(id, folder) {
    this.#folders.set(id, real(folder))
    this.#update()
  }

  /** @param {number} id */
  release(id) {
    this.#folders.delete(id)
    this.#update()
  }

  releaseAll() {
    this.#folders.clear()
    this.#update()
  }

  #update() {
    const wanted = this.#agentsToHold()
    for (const [agent, release] of this.#held) if (!wanted.has(agent)) release()
    for (const agent of wanted) if (!this.#held.has(agent) && agent.status === 'idle') this.#hold(agent)
  }

  #agentsToHold() {
    const { ctx, work } = this.#host
    const held = [...this.#folders.values()]
    /** @type {Map<string, boolean>} */
    const verdicts = new Map()
    /** @param {string | undefined} folder */
    const overlaps = folder => {
      if (folder && !verdicts.has(folder)) {
        const path = real(folder)
        verdicts.set(folder, held.some(other => contains(other, path) || contains(path, other)))
      }
      return folder && verdicts.get(folder)
    }
    const agents = held.length ? work.agents() : []
    return new Set(agents.filter(agent => overlaps(work.top(agent).cwd) || overlaps(presentFolder(ctx, agent))))
  }

  /** @param {Agent} agent */
  #hold(agent) {
    /** @param {AbortSignal} signal */
    const untilReleased = signal =>
      new Promise(resolve => {
        const release = () => resolve(this.#held.delete(agent))
        this.#held.set(agent, release)
        // Unloading waits for maintenance to end. The person's Stop button must not end it.
        signal.addEventListener('abort', () => signal.reason?.kind === 'disposed' && release())
      })
    try {
      agent.runMaintenance(untilReleased).catch(() => {})
    } catch {
      // It is in other maintenance, such as a compaction. The tool gate still stands between it and the files.
    }
  }
}
