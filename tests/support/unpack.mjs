// A plugin that copies the module tree out of the single-file DSH that loads it, and then ends that process.
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/**
 * The executable's file system answers only these plain calls, so `cpSync` cannot be used.
 * @param {string} from
 * @param {string} to
 */
function copy(from, to) {
  if (statSync(from).isDirectory()) {
    mkdirSync(to, { recursive: true })
    for (const name of readdirSync(from)) copy(join(from, name), join(to, name))
  } else {
    const bytes = readFileSync(from)
    writeFileSync(to, bytes, { mode: bytes.toString('latin1', 0, 4) === '\x7fELF' ? 0o755 : 0o644 })
  }
}

const entry = /** @type {any} */ (process).pkg.entrypoint
copy(entry.match(/^.*?[\\/]runtime[\\/]node(?=[\\/])/)[0], String(process.env.UNPACK_TO))
process.exit(0)
