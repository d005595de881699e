/** A session's terminals: the person's, in the page's panel (0.2), and the agent's persistent shells. */

import { service } from '../dsh/calls.js'

/** @typedef {{ownerId: string, label: string, handle: any, typedInto: boolean}} Terminal */

/**
 * Private: the public lists say that a terminal is open, and not whether anything runs in it.
 * @param {any} ctx
 * @returns {Terminal[]}
 */
export function terminals(ctx) {
  const panels = [...(service(ctx, 'terminalController')?.owners ?? [])].flatMap(([ownerId, owner]) =>
    [...owner.terminals.values()].map(({ info, handle }) => ({ ownerId, label: info.title, handle, typedInto: true })),
  )
  // Each preset and bundle keeps a `terminals` service to itself, which `ctx.get` does not reach.
  const { store } = ctx.reflect
  const shells = Object.getOwnPropertySymbols(store)
    .flatMap(key => (store[key]?.name === 'terminals' ? [...(store[key].value?.sessions?.values() ?? [])] : []))
    .map(({ owner, name, type, session }) => ({ ownerId: owner.id, label: name ?? type, handle: session.terminal, typedInto: false }))
  return [...panels, ...shells]
}

/**
 * Where the host cannot tell, something may be running.
 * @param {Terminal} terminal
 */
export async function runsCommand({ handle, typedInto }) {
  try {
    if (typedInto) return (await handle.inspectActivity()).state !== 'idle'
    // The agent's shell does not report its prompt, and between turns only what it started can be running.
    return handle.descendants(handle.inspector.snapshot()).length > 0
  } catch {
    return true
  }
}
