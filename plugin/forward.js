// The entry of the small package that `dsh-takeback install` puts in a profile (see profile.py). It loads the
// installation, wherever that is. A 0.1 host refuses to start if a package of its profile is missing, so the
// profile must not point straight at a folder that `pip uninstall` can take away.
import { readFileSync, writeFileSync } from 'node:fs'

const CLIENT = 'plugin/client/client.js'

export const name = 'dsh-takeback'

export const { apply, Config } = await loadInstallation().catch(error => ({
  Config: undefined,
  apply: () => console.error(`dsh-takeback: its installation is gone; run \`dsh-takeback install\` again. (${error.message})`),
}))

async function loadInstallation() {
  const here = new URL('../..', import.meta.url)
  const installation = readFileSync(new URL('installation.url', here), 'utf8')
  // DSH serves the client from this package, so an upgrade has to bring it along.
  const client = readFileSync(new URL(CLIENT, installation))
  if (!client.equals(readFileSync(new URL(CLIENT, here)))) writeFileSync(new URL(CLIENT, here), client)
  return import(new URL('plugin/shim/index.js', installation).href)
}
