// One run of the sidecar: its process, its link, and the watch for a hang.
import { spawn } from 'node:child_process'
import { parse } from 'node:path'
import { Link } from './link.js'

const WINDOWS = process.platform === 'win32'
const TICK_MS = 1_000
/** What Python and git need. The rest of the host's environment can hold API keys. */
const INHERITED =
  /^(PATH(EXT)?|HOME(DRIVE|PATH)?|USER(NAME|PROFILE)?|(LOCAL)?APPDATA|PROGRAM(DATA|FILES(\(X86\))?)|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|TE?MP(DIR)?|TZ|LANG|LC_\w+|XDG_\w+|(DY)?LD_LIBRARY_PATH|DEVELOPER_DIR|GIT_EXEC_PATH|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|DSH_HOME)$/i

export class SidecarProcess {
  /** @type {Promise<{cause: string, missing: boolean}>} resolves when it has ended or been killed */
  ended
  link
  #child
  #end = (/** @type {string} */ _cause, _missing = false) => {}
  #over = false
  #awaited = 0
  /** @type {NodeJS.Timeout | undefined} */
  #watch
  #options

  /**
   * @param {object} options
   * @param {string} options.python
   * @param {string} options.home
   * @param {(method: string, params: any) => Promise<unknown>} options.serve
   * @param {() => number} options.patienceMs how long it may stay silent while it is awaited
   * @param {() => boolean} options.holding whether agents are held for it
   * @param {(cause: string, missing: boolean) => void} options.onEnd called once, before anything else can run
   */
  constructor(options) {
    this.#options = options
    this.ended = new Promise(resolve => {
      this.#end = (cause, missing = false) => {
        if (this.#over) return
        this.#over = true
        clearInterval(this.#watch)
        this.link.close()
        options.onEnd(cause, missing)
        resolve({ cause, missing })
      }
    })
    const child = (this.#child = spawn(options.python, ['-I', '-m', 'dsh_takeback.plugin.sidecar'], {
      cwd: parse(options.home).root,
      // glibc would keep a heap for each thread, although only one of them runs Python at a time.
      env: { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))), MALLOC_ARENA_MAX: '1' },
      // In a group of its own, a Ctrl+C meant for DSH cannot cut a recall short, and a kill takes its helper along.
      detached: !WINDOWS,
      windowsHide: true,
    }))
    child.on('error', error => this.#end(error.message, child.pid === undefined))
    this.link = new Link(child.stdout, child.stdin, options.serve)
    let printed = ''
    child.stderr.setEncoding('utf8').on('data', text => (printed = (printed + text).slice(-2_000)))
    child.on('exit', () => this.#killGroup())
    child.on('close', (code, signal) => this.#end(signal ?? (printed.trim().split('\n').at(-1) || `exit code ${code}`)))
  }

  /**
   * Watches for a hang until `answer` settles. An idle sidecar is never woken.
   * @template T
   * @param {Promise<T>} answer
   * @returns {Promise<T>}
   */
  async awaiting(answer) {
    this.#awaited++
    this.watch()
    try {
      return await answer
    } finally {
      this.#awaited--
    }
  }

  watch() {
    if (this.#watch || this.#over) return
    // Counting ticks, not time: after a stall of the host itself, the answer may be waiting in the pipe.
    let silentTicks = 0
    this.#watch = setInterval(() => {
      if (!this.#awaited && !this.#options.holding() && !silentTicks) {
        clearInterval(this.#watch)
        this.#watch = undefined
      } else if (!silentTicks++) {
        this.link.request('ping').then(() => (silentTicks = 0), () => {})
      } else if (silentTicks * TICK_MS > this.#options.patienceMs()) {
        this.kill('no answer')
      }
    }, TICK_MS).unref()
  }

  /** @param {string} cause */
  kill(cause) {
    if (this.#child.exitCode === null && this.#child.signalCode === null) {
      this.#killGroup()
      this.#child.kill('SIGKILL')
    }
    this.#end(cause)
  }

  #killGroup() {
    try {
      if (!WINDOWS && this.#child.pid) process.kill(-this.#child.pid, 'SIGKILL')
    } catch {
      // Nobody is left in it.
    }
  }
}
