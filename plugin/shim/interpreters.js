// Looks for a Python on this machine. A desktop app's PATH has little on it, and many machines have none there.
import { execFile } from 'node:child_process'
import { existsSync, lstatSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import { promisify } from 'node:util'
import { pythonsOfDsh } from '../../adapters/dsh/runtime.js'

const WINDOWS = process.platform === 'win32'
const NAMES = WINDOWS ? ['python.exe', 'python3.exe', 'py.exe'] : ['python3', 'python', ...[15, 14, 13, 12].map(minor => `python3.${minor}`)]
const PRINT_IF_RECENT = 'import sys; sys.version_info >= (3, 12) and sys.stdout.buffer.write(sys._base_executable.encode())'
const PROBE_MS = 30_000
const DOWNLOAD_MS = 15 * 60_000

export const COMMAND_THAT_INSTALLS_PYTHON = WINDOWS
  ? 'winget install --id Python.Python.3.15'
  : process.platform === 'darwin' && existsSync('/opt/homebrew/bin/brew')
    ? 'brew install python'
    : 'curl -LsSf https://astral.sh/uv/install.sh | sh'

/**
 * Each Python 3.12 or later, once. Only the last needs a download.
 * @param {{home: string, cwd: string, onDownload: () => void, first?: string}} options `first` served before
 * @returns {AsyncGenerator<string>}
 */
export async function* pythons({ home, cwd, onDownload, first }) {
  const seen = new Set()
  const places = [first ?? '', ...programsIn(foldersOnPath(), NAMES), ...pythonsOfDsh(home), ...programsIn(usualFolders(), NAMES)]
  const programs = new Set(places.filter(exists))
  // It is 3.9 at best, and else opens a window that offers Apple's developer tools.
  if (process.platform === 'darwin') programs.delete('/usr/bin/python3')
  for (const program of programs) {
    const python = await ask([program], cwd, PROBE_MS)
    if (python && !seen.has(python)) yield python
    seen.add(python)
  }
  const uv = findUv()
  if (!uv) return
  onDownload()
  const python = await ask([uv, 'run', '--no-project', '--python', '>=3.12', 'python'], cwd, DOWNLOAD_MS)
  if (python && !seen.has(python)) yield python
}

export function findUv() {
  const folders = [...foldersOnPath(), ...['.local/bin', '.cargo/bin'].map(folder => join(homedir(), folder)), ...usualFolders()]
  return programsIn(folders, [WINDOWS ? 'uv.exe' : 'uv'])[0]
}

/** pip and uv need the person's proxy, certificate and index settings, but none of the host's keys. */
export function withoutSecrets() {
  const secret = /^(?!PIP_|UV_).*(KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL)/i
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !secret.test(name)))
}

/**
 * @param {string[]} command
 * @param {string} cwd
 * @param {number} timeout
 */
async function ask([program, ...args], cwd, timeout) {
  try {
    return (await promisify(execFile)(program, [...args, '-I', '-c', PRINT_IF_RECENT], { cwd, env: withoutSecrets(), timeout, windowsHide: true })).stdout
  } catch {
    return ''
  }
}

function foldersOnPath() {
  return (process.env.PATH ?? '').split(delimiter).map(folder => folder.replaceAll('"', '')).filter(isAbsolute)
}

/** Those of python.org, the Microsoft Store, Homebrew, MacPorts, Scoop, pyenv and conda. */
function usualFolders() {
  const user = homedir()
  const condas = ['miniforge3', 'miniconda3', 'anaconda3'].map(name => join(user, name, WINDOWS ? '' : 'bin'))
  if (!WINDOWS) {
    const versions = ['/Library/Frameworks/Python.framework/Versions', join(user, '.pyenv/versions')].flatMap(folder => subfolders(folder, /^3/))
    return ['/opt/homebrew/bin', '/usr/local/bin', '/opt/local/bin', '/usr/bin', join(user, '.local/bin'), ...versions.map(each => join(each, 'bin')), ...condas]
  }
  const { LOCALAPPDATA: local = join(user, 'AppData/Local'), ProgramFiles: shared = 'C:/Program Files', SystemRoot: system = 'C:/Windows' } = process.env
  const versions = [join(local, 'Programs/Python'), join(local, 'Python'), shared, join(system, '..')].flatMap(folder => subfolders(folder, /^python(3|core-3)/i))
  return [...versions, system, join(local, 'Programs/Python/Launcher'), join(user, 'scoop/apps/python/current'), ...condas, join(local, 'Microsoft/WindowsApps')]
}

/**
 * @param {string} folder
 * @param {RegExp} pattern
 */
function subfolders(folder, pattern) {
  try {
    const names = readdirSync(folder).filter(name => pattern.test(name))
    return names.sort((one, other) => other.localeCompare(one, 'en', { numeric: true })).map(name => join(folder, name))
  } catch {
    return []
  }
}

/**
 * @param {string[]} folders
 * @param {string[]} names
 */
function programsIn(folders, names) {
  return names.flatMap(name => folders.map(folder => join(folder, name))).filter(exists)
}

/**
 * By `lstat`, since Windows refuses `stat` on a program from its Store.
 * @param {string} program
 */
function exists(program) {
  try {
    return Boolean(lstatSync(program))
  } catch {
    return false
  }
}
