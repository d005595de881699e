// Finds the interpreter that runs the sidecar. DSH runs no install scripts, so after `dsh plugin add`
// the Python environment is built here, on first load.
import { execFile, spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdir, open, readFile, readdir, realpath } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { notice } from './notice.js'

/** @typedef {import('./notice.js').Notice} Notice */

const WINDOWS = process.platform === 'win32'
const CANDIDATES = ['python3', 'python', ...(WINDOWS ? ['py'] : ['14', '13', '12', '11'].map(minor => `python3.${minor}`))]
const PRINT_IF_RECENT = 'import sys; sys.version_info >= (3, 11) and sys.stdout.buffer.write(sys.executable.encode())'
const NO_VENV_EXIT_CODE = 3

/**
 * @param {{stateDir: string, config?: {python?: unknown}, onProgress?: (notice: Notice) => void}} options
 * @returns {Promise<string>} an interpreter that can import this package. A failure has a `notice`.
 */
export async function findPython({ stateDir, config, onProgress }) {
  const named = config?.python || process.env.DSH_TAKEBACK_PYTHON
  if (named) return String(named)
  try {
    const packageDir = await realpath(fileURLToPath(new URL('../..', import.meta.url)))
    return (await recordedPython(stateDir, packageDir)) ?? (await builtPython(stateDir, packageDir, onProgress))
  } catch (error) {
    if (error instanceof Error && 'notice' in error) throw error
    throw failure(notice('python-setup', 'The Python environment could not be set up: {cause}', { cause: String(error) }))
  }
}

/**
 * `dsh-takeback install` records its interpreter by package folder, because one home can hold several copies.
 * @param {string} stateDir
 * @param {string} packageDir
 * @returns {Promise<string | undefined>}
 */
async function recordedPython(stateDir, packageDir) {
  const python = await readFile(join(stateDir, 'interpreters.json'), 'utf8')
    .then(text => JSON.parse(text)[packageDir])
    .catch(() => undefined)
  return python && existsSync(python) ? python : undefined
}

/**
 * @param {string} stateDir
 * @param {string} packageDir
 * @param {((notice: Notice) => void) | undefined} onProgress
 */
async function builtPython(stateDir, packageDir, onProgress) {
  const folder = join(stateDir, 'python', createHash('sha256').update(packageDir).digest('hex').slice(0, 12))
  const python = join(folder, 'venv', WINDOWS ? 'Scripts/python.exe' : 'bin/python')
  const wanted = await fingerprint(packageDir)
  const built = await readFile(join(folder, 'built'), 'utf8').catch(() => undefined)
  if (built === wanted && existsSync(python)) return python

  await mkdir(folder, { recursive: true, mode: 0o700 })
  const base = await systemPython(folder)
  onProgress?.(notice('installing', 'Setting up the Python environment. This happens once and takes about a minute.'))
  const log = join(folder, 'build.log')
  const code = await runBuilder(base, [join(packageDir, 'plugin', 'environment.py'), packageDir, folder, wanted], folder, log)
  if (code === 0) return python
  if (code === NO_VENV_EXIT_CODE) {
    throw failure(notice('no-python', '{python} cannot create a virtual environment. Install its venv module (python3-venv on Debian and Ubuntu), then restart DSH.', { python: base }))
  }
  throw failure(notice('python-setup', 'The Python packages could not be installed. See {log}, then restart DSH.', { log }))
}

/**
 * By content: package managers give every file the same date.
 * @param {string} packageDir
 */
async function fingerprint(packageDir) {
  const names = ['pyproject.toml']
  for (const top of ['adapters', 'handlers', 'plugin']) {
    const found = await readdir(join(packageDir, top), { recursive: true })
    names.push(...found.filter(name => /\.(py|sql)$/.test(name)).map(name => join(top, name)))
  }
  const contents = await Promise.all(names.sort().map(name => readFile(join(packageDir, name))))
  const hash = createHash('sha256').update(names.join('\0'))
  for (const content of contents) hash.update('\0').update(content)
  return hash.digest('hex')
}

/** @param {string} cwd */
async function systemPython(cwd) {
  for (const name of CANDIDATES) {
    const options = { cwd, env: withoutSecrets(), timeout: 30_000, windowsHide: true }
    const answer = await promisify(execFile)(name, ['-I', '-c', PRINT_IF_RECENT], options).catch(() => undefined)
    if (answer?.stdout) return answer.stdout
  }
  throw failure(notice('no-python', 'Python 3.11 or later was not found. Install it, then restart DSH.'))
}

/**
 * The builder is left to finish if DSH exits first; otherwise short headless runs would never get an environment.
 * @param {string} python
 * @param {string[]} args
 * @param {string} cwd
 * @param {string} logPath
 * @returns {Promise<number | null>}
 */
async function runBuilder(python, args, cwd, logPath) {
  const log = await open(logPath, 'a', 0o600)
  try {
    const child = spawn(python, ['-I', ...args], { cwd, env: withoutSecrets(), stdio: ['ignore', log.fd, log.fd], detached: !WINDOWS, windowsHide: true })
    child.unref()
    const [code] = await once(child, 'exit')
    return code
  } finally {
    await log.close()
  }
}

/** pip needs the person's proxy, certificate and index settings, but none of the host's keys. */
function withoutSecrets() {
  const secret = /^(?!PIP_).*(KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL)/i
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !secret.test(name)))
}

/** @param {Notice} told */
function failure(told) {
  return Object.assign(new Error(told.message), { notice: told })
}
