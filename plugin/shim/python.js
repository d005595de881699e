// Finds the interpreter that runs the sidecar. DSH runs no install scripts, so after `dsh plugin add`
// the Python environment is built here, on first load.
import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, unwatchFile, watchFile } from 'node:fs'
import { mkdir, open, readFile, readdir, realpath, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { COMMAND_THAT_INSTALLS_PYTHON, findUv, pythons, withoutSecrets } from './interpreters.js'
import { notice } from './notice.js'

/** @typedef {import('./notice.js').Notice} Notice */
/** @typedef {{home: string, stateDir: string, config?: {python?: unknown}, onProgress: () => void}} Options */

const NO_INSTALLER_EXIT_CODE = 3
const PROGRESS_POLL_MS = 100

/**
 * @param {Options} options `onProgress` is called while something is being downloaded, whenever that gets on
 * @returns {Promise<string>} an interpreter that can import this package. A failure has a `notice`.
 */
export async function findPython(options) {
  const named = options.config?.python || process.env.DSH_TAKEBACK_PYTHON
  if (named) return String(named)
  try {
    const packageDir = await realpath(fileURLToPath(new URL('../..', import.meta.url)))
    return (await recordedPython(options.stateDir, packageDir)) ?? (await builtPython(packageDir, options))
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
 * @param {string} packageDir
 * @param {Options} options
 */
async function builtPython(packageDir, { home, stateDir, onProgress }) {
  const folder = join(stateDir, 'python', createHash('sha256').update(packageDir).digest('hex').slice(0, 12))
  const python = join(folder, 'venv', process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python')
  const code = await fingerprint(packageDir)
  const built = await readFile(join(folder, 'built'), 'utf8').catch(() => '')
  const earlier = built.split('|').at(-1)
  const libraries = (await readFile(join(folder, 'uses'), 'utf8').catch(() => '')).split('\n').at(-1)
  const isWhole = libraries && existsSync(join(folder, '..', libraries)) && existsSync(python)
  if (!isWhole) await rm(join(folder, 'built'), { force: true })
  else if (earlier && built === (await stampOf(code, earlier))) return python

  await mkdir(folder, { recursive: true, mode: 0o700 })
  const log = join(folder, 'build.log')
  const uv = findUv()
  for await (const base of pythons({ home, cwd: folder, onDownload: onProgress, first: isWhole ? earlier : undefined })) {
    const args = [join(packageDir, 'plugin', 'environment.py'), packageDir, folder, await stampOf(code, base), ...(uv ? [uv] : [])]
    const status = await runBuilder(base, args, folder, log, onProgress)
    if (status === 0) return python
    if (status !== NO_INSTALLER_EXIT_CODE) {
      throw failure(notice('python-setup', 'The Python packages could not be installed. See {log}, then restart DSH.', { log }))
    }
  }
  const values = { command: COMMAND_THAT_INSTALLS_PYTHON }
  throw failure(notice('no-python', 'Python 3.12 or later, with pip, was not found. Run this, then restart DSH: {command}', values))
}

/**
 * What an environment was built from. An update of DSH or of the system can replace a Python in its place.
 * @param {string} code
 * @param {string} base
 */
async function stampOf(code, base) {
  const status = await stat(base).catch(() => undefined)
  return [code, status?.size, status?.mtimeMs, base].join('|')
}

/**
 * By content: package managers give every file the same date.
 * @param {string} packageDir
 */
async function fingerprint(packageDir) {
  const names = ['pyproject.toml', 'package.json']
  for (const top of ['adapters', 'handlers', 'plugin']) {
    const found = await readdir(join(packageDir, top), { recursive: true })
    names.push(...found.filter(name => /\.(py|sql|txt)$/.test(name)).map(name => join(top, name)))
  }
  const contents = await Promise.all(names.sort().map(name => readFile(join(packageDir, name))))
  const hash = createHash('sha256').update(names.join('\0'))
  for (const content of contents) hash.update('\0').update(content)
  return hash.digest('hex')
}

/**
 * The builder is left to finish if DSH exits first; otherwise short headless runs would never get an environment.
 * @param {string} python
 * @param {string[]} args
 * @param {string} cwd
 * @param {string} logPath
 * @param {() => void} onProgress also of another process's builder, for which this one waits
 * @returns {Promise<number | null>}
 */
async function runBuilder(python, args, cwd, logPath, onProgress) {
  const progress = join(cwd, '..', 'progress')
  const onChange = (/** @type {import('node:fs').Stats} */ now) => void (now.mtimeMs && onProgress())
  const log = await open(logPath, 'a', 0o600)
  watchFile(progress, { interval: PROGRESS_POLL_MS, persistent: false }, onChange)
  try {
    const child = spawn(python, ['-I', ...args], { cwd, env: withoutSecrets(), stdio: ['ignore', log.fd, log.fd], detached: true, windowsHide: true })
    child.unref()
    const [code] = await once(child, 'exit')
    return code
  } finally {
    unwatchFile(progress, onChange)
    await log.close()
  }
}

/** @param {Notice} told */
function failure(told) {
  return Object.assign(new Error(told.message), { notice: told })
}
