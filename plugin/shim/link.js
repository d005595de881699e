// JSON lines to and from one sidecar process. plugin/link.py is the other end.
import { createInterface } from 'node:readline'

export class Link {
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  #unanswered = new Map()
  #nextId = 0
  #closed = false
  #output

  /**
   * @param {import('node:stream').Readable} input
   * @param {import('node:stream').Writable} output
   * @param {(method: string, params: any) => Promise<unknown>} serve
   */
  constructor(input, output, serve) {
    this.#output = output
    const lines = createInterface({ input, crlfDelay: Infinity })
    // A broken pipe means that the process has ended, which its owner hears of anyway.
    for (const stream of [output, lines]) stream.on('error', () => {})
    lines.on('line', line => void this.#receive(line, serve).catch(() => {}))
  }

  /**
   * @param {string} method
   * @param {unknown} params
   * @returns {Promise<any>} rejects if the process ends first
   */
  request(method, params = {}) {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new Error('the sidecar has stopped')
      const id = this.#nextId++
      this.#unanswered.set(id, { resolve, reject })
      this.#write({ id, method, params })
    })
  }

  /** Lines that are still on their way count for nothing afterwards. */
  close() {
    this.#closed = true
    for (const { reject } of this.#unanswered.values()) reject(new Error('the sidecar has stopped'))
    this.#unanswered.clear()
  }

  /**
   * @param {string} line
   * @param {(method: string, params: any) => Promise<unknown>} serve
   */
  async #receive(line, serve) {
    if (this.#closed) return
    const { id, method, params, result, error } = JSON.parse(line)
    if (method === undefined) {
      const asker = this.#unanswered.get(id)
      this.#unanswered.delete(id)
      return error ? asker?.reject(Object.assign(new Error(error.message), { notice: error })) : asker?.resolve(result)
    }
    try {
      const result = (await serve(method, params)) ?? null
      if (id !== undefined) this.#write({ id, result })
    } catch (/** @type {any} */ failure) {
      if (id !== undefined) this.#write({ id, error: { code: String(failure?.code), message: String(failure?.message ?? failure) } })
    }
  }

  /** @param {object} message */
  #write(message) {
    let line = JSON.stringify(message)
    // Half of a surrogate pair, as a cut title can end in, is not JSON to Python.
    if (line.includes('\\ud')) line = JSON.stringify(message, (_, value) => (typeof value === 'string' ? Buffer.from(value).toString() : value))
    if (!this.#closed) this.#output.write(`${line}\n`)
  }
}
