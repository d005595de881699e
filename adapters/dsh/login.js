// Who may use our routes: exactly those whom DSH lets use its own.

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/

/**
 * @param {any} connection the host's service of that name
 * @param {import('node:http').IncomingMessage} request
 * @param {unknown} [admitted] from 0.2.3 on, the web server has asked already and tells whom it let in
 * @returns {number | undefined} the status with which to turn the request away
 */
export function rejection(connection, request, admitted) {
  if (connection.admit) {
    // `requestRejection` would also admit a guest, to whom the host's own plugin routes are closed.
    const { rejection, peer } = admitted ? { rejection: undefined, peer: admitted } : connection.admit(request)
    return rejection ?? ((peer.principal?.kind ?? 'owner') === 'owner' ? undefined : 403)
  }
  if (connection.requestRejection) return connection.requestRejection(request)
  // 0.1.1 has no login, and exports none of its checks on where a request comes from.
  const { host = '', origin, 'sec-fetch-site': site } = request.headers
  const sameOrigin = origin === undefined || origin === `http://${host}`
  return LOOPBACK.test(host) && sameOrigin && site !== 'cross-site' ? undefined : 403
}
