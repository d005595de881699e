// Puts the API and the websocket on DSH's origin, behind its login.
import { STATUS_CODES } from 'node:http'
import { connect } from 'node:net'
import { Readable } from 'node:stream'
import { rejection } from '../../adapters/dsh/login.js'
import { MAX_REQUEST_BYTES, failure } from './api.js'
import { notice } from './notice.js'

/** @typedef {import('../../adapters/dsh/calls.js').Context} Context */
/** @typedef {import('./api.js').Api} Api */
/** @typedef {import('node:http').IncomingMessage} Incoming */
/** @typedef {import('node:stream').Duplex} Duplex */

const PREFIX = '/api/takeback'
const EVENTS = '/takeback/events'

/**
 * @param {Context} ctx
 * @param {Api} api
 * @param {import('./supervisor.js').Supervisor} supervisor
 */
export function mountRoutes(ctx, api, supervisor) {
  ctx.inject(['connection', 'webServer'], (/** @type {Context} */ web) => {
    /** @type {Set<Duplex>} */
    const sockets = new Set()
    /** @type {(request: Incoming, response: import('node:http').ServerResponse, peer?: unknown) => Promise<unknown>} */
    const handler = (request, response, peer) => respond(api, rejection(web.connection, request, peer), request, response).catch(() => response.destroy())
    /** @type {(request: Incoming, socket: Duplex, head: Buffer, peer?: unknown) => Promise<unknown>} */
    const upgrade = (request, socket, _head, peer) => {
      sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)))
      return tunnel(api, rejection(web.connection, request, peer), request, socket).catch(() => socket.destroy())
    }
    web.effect(() => web.webServer.register({ kind: 'prefix', path: PREFIX, handler }))
    web.effect(() => web.webServer.registerUpgrade({ path: EVENTS, handler: upgrade }))
    web.effect(() => () => sockets.forEach(socket => socket.destroy()))
  })
  ctx.inject(['connection'], (/** @type {Context} */ scope) => mountFetchRoutes(scope, api, supervisor))
}

/**
 * For a desktop app without a web server. These routes are exact, so all but `status` wait for the sidecar's list.
 * @param {Context} scope
 * @param {Api} api
 * @param {import('./supervisor.js').Supervisor} supervisor
 */
function mountFetchRoutes(scope, api, supervisor) {
  const mounted = new Set()
  /** @param {string} operation */
  const mount = operation => {
    if (mounted.has(operation)) return
    mounted.add(operation)
    /** @param {Request} request */
    const fetch = async request => {
      const body = await readBody(/** @type {any} */ (request.body ?? []))
      const answer = body ? await api.answer(operation, body, () => request.signal) : tooLarge()
      return new Response(typeof answer.body === 'string' ? answer.body : /** @type {any} */ (Readable.toWeb(answer.body)), answer)
    }
    scope.connection.fetch?.register({ path: `${PREFIX}/${operation}`, methods: ['POST'], requestBody: 'buffered', fetch })
  }
  const mountAll = () => {
    if (supervisor.sidecar) api.serverOf(supervisor.sidecar).then(({ operations }) => operations.forEach(mount)).catch(() => {})
  }
  mount('status')
  mountAll()
  scope.effect(() => {
    supervisor.on('change', mountAll)
    return () => void supervisor.off('change', mountAll)
  })
}

/**
 * @param {Api} api
 * @param {number | undefined} rejected
 * @param {Incoming} request
 * @param {import('node:http').ServerResponse} response
 */
async function respond(api, rejected, request, response) {
  const hangUp = () => {
    const controller = new AbortController()
    response.on('close', () => controller.abort())
    return controller.signal
  }
  const decide = async () => {
    if (rejected) return failure(rejected, notice('unauthorized', 'Log in to DSH first.'))
    if (request.method !== 'POST') return failure(405, notice('bad-request', 'Only POST is accepted here.'))
    const body = await readBody(request.iterator({ destroyOnReturn: false }))
    const operation = new URL(request.url ?? '', 'http://dsh').pathname.slice(PREFIX.length + 1)
    return body ? api.answer(operation, body, hangUp) : tooLarge()
  }
  const { status, headers, body } = await decide()
  request.resume()
  response.writeHead(status, headers)
  if (typeof body === 'string') return void response.end(body)
  if (response.destroyed) return void body.destroy()
  response.on('close', () => body.destroy())
  body.on('error', () => response.destroy()).pipe(response)
}

/**
 * @param {AsyncIterable<Uint8Array>} stream
 * @returns {Promise<Buffer | undefined>} undefined past the limit
 */
async function readBody(stream) {
  const chunks = []
  let size = 0
  for await (const chunk of stream) {
    if ((size += chunk.length) > MAX_REQUEST_BYTES) return undefined
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

function tooLarge() {
  return failure(413, notice('bad-request', 'The request is larger than {limit} MiB.', { limit: String(MAX_REQUEST_BYTES >> 20) }))
}

/**
 * The sidecar does the handshake. It gets our secret, and never the person's cookie.
 * @param {Api} api
 * @param {number | undefined} rejected
 * @param {Incoming} request
 * @param {Duplex} page
 */
async function tunnel(api, rejected, request, page) {
  const sidecar = rejected ? undefined : await api.sidecar()
  if (!sidecar) {
    const status = rejected ?? 503
    return void page.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () => page.destroy())
  }
  const { port, secret } = await api.serverOf(sidecar)
  if (page.destroyed) return
  const handshake = ['upgrade', 'connection', 'sec-websocket-key', 'sec-websocket-version'].map(name => `${name}: ${request.headers[name] ?? ''}`)
  const upstream = connect({ host: '127.0.0.1', port, noDelay: true })
  upstream.write(['GET /events HTTP/1.1', 'host: 127.0.0.1', `authorization: Bearer ${secret}`, ...handshake, '', ''].join('\r\n'))
  upstream.on('error', () => {}).on('close', () => page.end(() => page.destroy()))
  page.on('close', () => upstream.destroy())
  page.pipe(upstream).pipe(page)
}
