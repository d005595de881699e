// The Python that comes with DSH, as `workspaceDependencyPaths` there lays it out.
import { dirname, join } from 'node:path'

/**
 * Most of these do not exist. The desktop app copies its runtime into the home only when a tool first asks.
 * @param {string} home
 */
export function pythonsOfDsh(home) {
  const app = dirname(process.execPath)
  const runtimes = [
    process.env.DSH_PRIMARY_RUNTIME,
    process.env.DSH_BUNDLED_PRIMARY_RUNTIME,
    join(home, 'dsh-runtimes', 'dsh-primary-runtime'),
    join(app, process.platform === 'darwin' ? '../Resources' : 'resources', 'runtime', 'primary-runtime'),
  ]
  const program = process.platform === 'win32' ? 'python.exe' : 'bin/python3'
  return runtimes.flatMap(runtime => (runtime ? [join(runtime, 'dependencies', 'python', program)] : []))
}
