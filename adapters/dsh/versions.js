// Which DSH this is, and which adapter serves it.
import { readFileSync, realpathSync } from 'node:fs'
import { createRequire, findPackageJSON } from 'node:module'
import { pathToFileURL } from 'node:url'
import * as v0_1 from './v0_1.js'
import * as v0_2 from './v0_2.js'

/** Newest first. Each serves from its own `from` up to that of the one above. The names are those in choose.py. */
const ADAPTERS = [
  { name: '0.2', from: '0.2.1-rc.1', calls: v0_2.versionCalls },
  { name: '0.1', from: '0.1.1-rc.2', calls: v0_1.versionCalls },
]
const FIRST_UNSUPPORTED = '0.3.0-0'
const UNKNOWN = 'unknown'

export const SUPPORTED = `${ADAPTERS[ADAPTERS.length - 1].from} – 0.2.x`

/** @param {string} version */
export function adapterFor(version) {
  // The oldest adapter picks each call by what the host has.
  if (version === UNKNOWN) return ADAPTERS.at(-1)
  if (!/^\d+\.\d+\.\d+/.test(version) || !isBefore(version, FIRST_UNSUPPORTED)) return undefined
  return ADAPTERS.find(({ from }) => !isBefore(version, from))
}

/**
 * @param {import('./calls.js').Context} ctx
 * @returns {string}
 */
export function hostVersion(ctx) {
  const name = '@deepseek-ai/dsh'
  const read = (/** @type {string | undefined} */ path) => JSON.parse(readFileSync(path ?? '', 'utf8'))
  const ways = [
    () => read(ctx.get('profileContext').installAnchor),
    () => createRequire(process.argv[1])(`${name}/package.json`),
    // The launcher may be a link. These ways throw in the single-file runtime.
    () => createRequire(realpathSync(process.argv[1]))(`${name}/package.json`),
    // In a clone, its package is in no node_modules.
    () => [read(findPackageJSON(pathToFileURL(realpathSync(process.argv[1]))))].find(each => each.name === name),
  ]
  for (const way of ways) {
    try {
      const { version } = way()
      if (/^\d+\.\d+\.\d+/.test(version)) return version
    } catch {
      continue
    }
  }
  return UNKNOWN
}

/**
 * @param {string} one
 * @param {string} other
 */
function isBefore(one, other) {
  // A release sorts after its prereleases.
  const key = (/** @type {string} */ version) => version.replace(/\+.*/, '').replace(/^[\d.]+$/, '$&-zzz')
  const [a, b] = [one, other].map(version => key(version).match(/\d+|[a-z]+/gi) ?? [])
  const padded = (/** @type {string[]} */ parts) => parts.map(part => (/\d/.test(part) ? part.padStart(12, '0') : part)).join(' ')
  return padded(a) < padded(b)
}
