/**
 * The browser client. It only draws: every decision is the server's.
 *
 * host/ knows DSH's page, frame/ is what the features share, and each other folder is one feature.
 */

import { register as frame } from './frame/register'
import { attach, type Context, guarded } from './host/context'
import { register as recall } from './recall'
import { register as settings } from './settings'
import { register as trash } from './trash'

const parts = { frame, recall, settings, trash }

export const name = 'dsh-takeback'
export const inject = ['slots', 'locale', 'sessions', 'workspaces']

export function apply(context: Context): void {
  attach(context)
  for (const [part, register] of Object.entries(parts)) guarded(part, register)
}
