// Passes API requests on to the sidecar's server, and answers for it while there is none.
import { randomBytes } from 'node:crypto'
import { Agent, request as httpRequest } from 'node:http'
import { json } from 'node:stream/consumers'
import { notice } from './notice.js'
import { within } from './within.js'

/** @typedef {import('./notice.js').Notice} Notice */
/** @typedef {import('./process.js').SidecarProcess} SidecarProcess */
/** @typedef {{status: number, headers: Record<string, string>, body: string | import('node:stream').Readable}} Answer */
/** @typedef {{port: number, operations: string[], secret: string, agent: Agent}} Server */

export const MAX_REQUEST_BYTES = 32 << 20
const START_PATIENCE_MS = 15_000
const STATUS_PATIENCE_MS = 10_000
const LONG_POLL_MS = 25_000
const PASSED_HEADERS = ['content-type', 'content-length', 'content-disposition', 'x-content-type-options', 'cache-control']

export class Api {
  /** @type {WeakMap<SidecarProcess, Promise<Server>>} */
  #servers = new WeakMap()
  #supervisor
  #identity

  /**
   * @param {import('./supervisor.js').Supervisor} supervisor
   * @param {{host: string, adapter: string | null}} identity
   */
  constructor(supervisor, identity) {
    this.#supervisor = supervisor
    this.#identity = identity
  }

  /**
   * Started on demand, so that a headless run never pays for it.
   * @param {SidecarProcess} sidecar
   */
  serverOf(sidecar) {
    let server = this.#servers.get(sidecar)
    if (!server) {
      const secret = randomBytes(32).toString('hex')
      const agent = new Agent({ keepAlive: true, maxFreeSockets: 4 })
      server = sidecar.awaiting(sidecar.link.request('serve', { secret })).then(address => ({ ...address, secret, agent }))
      this.#servers.set(sidecar, server)
    }
    return server
  }

  /** The sidecar, after waiting for one that is about to come up. */
  async sidecar() {
    const supervisor = this.#supervisor
    await supervisor.until(() => supervisor.phase === 'up' || supervisor.phase === 'off', START_PATIENCE_MS)
    return supervisor.sidecar
  }

  /** Why a request went unanswered. */
  get unavailable() {
    return { ...(this.#supervisor.problem ?? notAnswering()), code: 'unavailable' }
  }

  /**
   * Never rejects.
   * @param {string} operation
   * @param {Buffer} body
   * @param {() => AbortSignal} hangUp
   * @returns {Promise<Answer>}
   */
  async answer(operation, body, hangUp) {
    if (operation === 'status') return this.#status(body, hangUp)
    const sidecar = await this.sidecar()
    const response = sidecar && (await this.#forward(sidecar, operation, body).catch(() => undefined))
    if (!response) return failure(503, this.unavailable)
    const headers = PASSED_HEADERS.filter(name => name in response.headers).map(name => [name, response.headers[name]])
    return { status: response.statusCode ?? 500, headers: Object.fromEntries(headers), body: response }
  }

  /**
   * @param {Buffer} body
   * @param {() => AbortSignal} hangUp
   */
  async #status(body, hangUp) {
    const supervisor = this.#supervisor
    let after
    try {
      after = JSON.parse(body.toString() || '{}').after
    } catch (error) {
      return failure(400, notice('bad-request', 'The request is malformed: {cause}', { cause: String(error) }))
    }
    if (after === supervisor.revision) await supervisor.until(() => supervisor.revision !== after, LONG_POLL_MS, hangUp())
    const { sidecar, revision } = supervisor
    const asked = sidecar && this.#forward(sidecar, 'status', Buffer.from('{}')).then(json)
    /** @type {any} */
    const told = asked && (await within(asked, STATUS_PATIENCE_MS).catch(() => undefined))
    if (told && !told.error) return jsonAnswer(200, { ...told, revision })
    const problems = [told?.error ?? supervisor.problem ?? notAnswering()]
    return jsonAnswer(200, { ready: false, ...this.#identity, problems, revision })
  }

  /**
   * Not aborted when the page goes away: a recall that has begun is finished.
   * @param {SidecarProcess} sidecar
   * @param {string} operation
   * @param {Buffer} body
   * @returns {Promise<import('node:http').IncomingMessage>}
   */
  async #forward(sidecar, operation, body) {
    const { port, secret, agent } = await this.serverOf(sidecar)
    const headers = { authorization: `Bearer ${secret}`, 'content-length': body.length }
    const options = { host: '127.0.0.1', port, agent, method: 'POST', path: `/api/${operation}`, headers }
    return sidecar.awaiting(new Promise((resolve, reject) => httpRequest(options, resolve).on('error', reject).end(body)))
  }
}

/**
 * @param {number} status
 * @param {Notice} error
 */
export function failure(status, error) {
  return jsonAnswer(status, { error })
}

/**
 * @param {number} status
 * @param {object} value
 * @returns {Answer}
 */
function jsonAnswer(status, value) {
  return { status, headers: { 'content-type': 'application/json', 'cache-control': 'no-store' }, body: JSON.stringify(value) }
}

function notAnswering() {
  return notice('sidecar-stopped', 'dsh-takeback is not answering.')
}
