// How far DSH has got with loading its plugins.
import { setTimeout as sleep } from 'node:timers/promises'

/**
 * Never rejects, and does not wait for ever on a plugin that hangs.
 * @param {import('./calls.js').Context} ctx
 * @param {number} patienceMs
 */
export async function pluginsLoaded(ctx, patienceMs) {
  const done = new AbortController()
  const loading = (async () => ctx.get('loader').await())()
  await Promise.race([loading, sleep(patienceMs, undefined, { ref: false, signal: done.signal })]).catch(() => {})
  done.abort()
}

/**
 * Known before the web server itself has loaded.
 * @param {import('./calls.js').Context} ctx
 */
export function willServePages(ctx) {
  /** @type {{options: {name?: string}}[]} */
  const rows = [...(ctx.get('loader')?.entries?.() ?? [])]
  return rows.some(({ options }) => options.name === '@deepseek-ai/dsh-host-webserver')
}
