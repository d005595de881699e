// What DSH loads. It starts the Python sidecar, forwards hooks to it, holds the tool gate, performs its named
// host calls and proxies its API. It decides nothing.
//
// An unhandled rejection ends the whole host, and on 0.1 so does a throw while loading. Neither may come from here.
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { pluginsLoaded, willServePages } from '../../adapters/dsh/boot.js'
import { attachAdapter } from '../../adapters/dsh/index.js'
import { SUPPORTED, adapterFor, hostVersion } from '../../adapters/dsh/versions.js'
import { Api } from './api.js'
import { registerCommands } from './commands.js'
import { Gate } from './gate.js'
import { notice } from './notice.js'
import { mountRoutes } from './routes.js'
import { Supervisor } from './supervisor.js'

export const name = 'dsh-takeback'
export { Config } from './config.js'

const BOOT_PATIENCE_MS = 10_000
/** What DSH still has to do after its plugins have loaded, until it prints its address. */
const BOOT_TAIL_MS = 50

/**
 * @param {import('../../adapters/dsh/calls.js').Context} ctx
 * @param {Record<string, unknown> | undefined} config the plugin's row: settings, and `python`
 */
export function apply(ctx, config) {
  const supervisor = new Supervisor()
  // A headless run has no page on which to say it.
  supervisor.on('change', () => {
    const { phase, problem } = supervisor
    if (phase === 'off' && problem?.code !== 'starting') console.error(`dsh-takeback: ${problem?.message}`)
  })
  try {
    load(ctx, config ?? {}, supervisor)
  } catch (error) {
    supervisor.turnOff(notice('sidecar-failed', 'dsh-takeback cannot start: {cause}', { cause: String(error) }))
  }
}

/**
 * @param {import('../../adapters/dsh/calls.js').Context} ctx
 * @param {Record<string, unknown>} config
 * @param {Supervisor} supervisor
 */
function load(ctx, config, supervisor) {
  const version = hostVersion(ctx)
  const chosen = adapterFor(version)
  const gate = new Gate(supervisor)
  const api = new Api(supervisor, { host: version, adapter: chosen?.name ?? null })
  mountRoutes(ctx, api, supervisor)
  if (!chosen) {
    const values = { version, supported: SUPPORTED }
    return supervisor.turnOff(notice('unsupported-host', 'DSH {version} is not supported. dsh-takeback works with {supported}.', values))
  }

  const home = resolve(ctx.get('dshHomePath')?.() ?? (process.env.DSH_HOME || join(homedir(), '.dsh')))
  const place = { version, home, stateDir: join(home, name) }
  const adapter = attachAdapter({ ctx, ...place }, chosen.calls, gate)
  gate.catchUp = adapter.catchUp
  registerCommands(ctx, api)
  // Once the gate is gone, a tool could run ahead of a checkpoint that the sidecar is still allowed to finish.
  ctx.effect(() => () => supervisor.stop({ atOnce: gate.hasUnsettled && adapter.isAtWork() }))
  const start = () => void supervisor.start({ ...place, adapter: chosen.name, config }, adapter)
  // A headless run needs the sidecar at once. A page takes longer to open than it does, so there DSH goes first.
  if (willServePages(ctx)) void pluginsLoaded(ctx, BOOT_PATIENCE_MS).then(() => setTimeout(start, BOOT_TAIL_MS))
  else start()
}
