/** Whether the server is ready, and its problems, each told once. */

import { context, type Dispose } from '../host/context'
import { call } from './api'
import { connect, onEvent, refetch } from './events'
import { Store, useStore } from './store'
import { type Notice, noticeText } from './strings'
import { toast, type ToastOptions } from './toasts'

export interface Status {
  ready: boolean
  host: string
  adapter: string
  problems: Notice[]
  /** While not ready, `status {after: revision}` answers when there is news. */
  revision?: number
}

const DISMISSED = 'dsh-takeback.dismissed'
/** Any other problem is a warning. */
const TONES: Record<string, ToastOptions['tone']> = { installing: 'progress', 'over-budget': 'info' }

const status = new Store<Status | undefined>(undefined)

export const useStatus = () => useStore(status)
export const useReady = () => useStatus()?.ready === true

const dismissed = (): string[] => JSON.parse(sessionStorage.getItem(DISMISSED) ?? '[]')

/** It stays until it is dismissed, and then stays away for the life of the tab, reloads included. */
function tell(problem: Notice): Dispose | undefined {
  if (dismissed().includes(problem.message)) return
  const onDismiss = () => sessionStorage.setItem(DISMISSED, JSON.stringify([...dismissed(), problem.message]))
  const tone = TONES[problem.code] ?? 'warning'
  return toast(noticeText(problem), { tone, sticky: true, key: problem.message, onDismiss })
}

export function followStatus(): Dispose {
  let asking = new AbortController()
  let disconnect: Dispose | undefined
  let told: (Dispose | undefined)[] = []

  function show(now: Status) {
    const becameReady = now.ready && status.getSnapshot()?.ready === false
    status.set(now)
    const earlier = told
    told = now.problems.filter(({ code }) => code !== 'starting').map(tell)
    // Those that still hold have just been replaced, so this takes away only what has passed.
    for (const withdraw of earlier) withdraw?.()
    if (now.ready) disconnect ??= connect()
    else hangUp()
    if (becameReady) refetch()
  }

  function hangUp() {
    disconnect?.()
    disconnect = undefined
  }

  async function ask() {
    asking.abort()
    const { signal } = (asking = new AbortController())
    let after: number | undefined
    do {
      const now = await call<Status>('status', { after }, signal).catch(() => undefined)
      if (signal.aborted) return
      if (!now) {
        // DSH is away or is loading the plugin again. The socket's retries notice when that is over.
        disconnect ??= connect()
        return
      }
      show(now)
      after = now.ready ? undefined : now.revision
    } while (after !== undefined)
  }

  const stops = [
    onEvent('connected', ask),
    onEvent('disconnected', ask),
    onEvent<{ problem: Notice }>('problem', ({ problem }) => {
      const withdraw = tell(problem)
      if (problem.code === 'over-budget') told.push(withdraw)
    }),
    // Covering a folder ends the notice that it is over the budget.
    onEvent('settings.changed', ask),
    context.on('connection/reset', ask),
  ]
  window.addEventListener('focus', ask)
  void ask()
  return () => {
    window.removeEventListener('focus', ask)
    for (const stop of stops) stop()
    asking.abort()
    hangUp()
    status.set(undefined)
  }
}
