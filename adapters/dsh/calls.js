// Named host calls: the only way in which Python reaches into DSH.

/**
 * DSH ships no types, and its objects differ between builds.
 * @typedef {any} Context
 * @typedef {any} Agent
 */
/** @typedef {{ctx: Context, version: string, home: string, stateDir: string, work: import('./work.js').Work}} Host */
/**
 * @typedef {object} Call
 * @property {string} [feature] what is off in a build that lacks one of `needs`
 * @property {string[] | (() => string[])} [needs] paths such as `workspaceRegistry.archiveSession`
 * @property {(args: any) => unknown} run
 */
/** @typedef {Record<string, Call>} Calls */

export class CallError extends Error {
  /**
   * @param {'not-found' | 'busy' | 'refused' | 'unavailable' | 'lacking' | 'held' | 'remote'} code
   * @param {string} detail
   */
  constructor(code, detail) {
    super(detail)
    this.code = code
  }
}

/**
 * The service itself. What `ctx.get` returns is a proxy, which makes our plugin the owner of all it creates.
 * @param {Context} ctx
 * @param {string} name
 */
export function service(ctx, name) {
  const found = ctx.get(name)
  return found?.[Symbol.for('cordis.original')] ?? found
}

/**
 * @param {Context} ctx
 * @param {string} path
 */
export function has(ctx, path) {
  const [name, ...members] = path.split('.')
  return members.reduce((owner, member) => owner?.[member], service(ctx, name)) != null
}

/**
 * @param {Context} ctx
 * @param {Call} call
 */
export function lacking(ctx, { needs = [] }) {
  return (typeof needs === 'function' ? needs() : needs).filter(path => !has(ctx, path))
}

/**
 * @param {Context} ctx
 * @param {Call | undefined} call
 * @param {string} name
 * @param {unknown} args
 */
export async function perform(ctx, call, name, args) {
  const [missing] = call ? lacking(ctx, call) : [name]
  if (!call || missing) throw new CallError('lacking', missing)
  try {
    return await call.run(args)
  } catch (error) {
    if (isNotFound(error)) throw new CallError('not-found', String(/** @type {Error} */ (error).message))
    throw error
  }
}

/**
 * The host says so by a code in some services, and only by the error's class in others.
 * @param {any} error
 */
function isNotFound(error) {
  return /not.?found$/i.test(error?.code) || /NotFound$/.test(error?.constructor?.name)
}
