// Where an agent works, and how folders lie to each other.
import { realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { isAbsolute, relative, sep } from 'node:path'
import { has, service } from './calls.js'

/**
 * Where the agent's relative paths lead. From 0.2 on it can leave the folder that it started in.
 * @param {import('./calls.js').Context} ctx
 * @param {import('./calls.js').Agent} agent
 * @returns {string}
 */
export function presentFolder(ctx, agent) {
  return service(ctx, 'workingDirectory')?.get(agent.session) ?? agent.session.header.cwd
}

/** @param {string} folder */
export function real(folder) {
  try {
    return realpathSync.native(folder)
  } catch {
    return folder
  }
}

/**
 * @param {string} outer
 * @param {string} inner
 */
export function contains(outer, inner) {
  const path = relative(outer, inner)
  return path.split(sep)[0] !== '..' && !isAbsolute(path)
}

/**
 * Whether the agents' files are on another machine. A folder of the same name here would be somebody else's.
 * @param {import('./calls.js').Context} ctx
 */
export function isRemote(ctx) {
  const files = service(ctx, 'fs')
  // 0.1.1 cannot be asked, and has one provider for another machine.
  return files?.processPathFromHostPath ? files.processPathFromHostPath(tmpdir()) === undefined : has(ctx, 'e2b')
}
