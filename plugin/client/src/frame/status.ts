/** Whether the server is ready, and its problems, each told once. */

import { context, type Dispose } from '../host/context'
import { call } from './api'
import { connect, onEvent, refetch } from './events'
import { Store, useStore } from './store'
import { type Notice, noticeText } from './strings'
import { toast } from './toasts'

export interface Status {
  ready: boolean
  host: string
  adapter: string
  problems: Notice[]
  /** While not ready, `status {after: revision}` answers when there is news. */
  revision?: number
}

/** Problems that pass by themselves. They show as progress, and only while they last. */
const PASSING = ['installing', 'starting']
const TOLD = 'dsh-takeback.told'

const status = new Store<Status | undefined>(undefined)

export const useStatus = () => useStore(status)
export const useReady = () => useStatus()?.ready === true

/** Remembered for the life of the tab, so that a reload does not repeat it. */
function tellOnce(problem: Notice): void {
  const told: string[] = JSON.parse(sessionStorage.getItem(TOLD) ?? '[]')
  if (told.includes(problem.message)) return
  sessionStorage.setItem(TOLD, JSON.stringify([...told, problem.message]))
  toast(noticeText(problem), { tone: 'warning', sticky: true })
}

export function followStatus(): Dispose {
  let asking = new AbortController()
  let disconnect: Dispose | undefined
  let endProgress: Dispose | undefined

  function show(now: Status) {
    const becameReady = now.ready && status.getSnapshot()?.ready === false
    status.set(now)
    const building = now.problems.find(({ code }) => code === 'installing')
    if (building) endProgress = toast(noticeText(building), { tone: 'progress', sticky: true, key: 'installing' })
    else endProgress?.()
    for (const problem of now.problems) if (!PASSING.includes(problem.code)) tellOnce(problem)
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
      // Without an answer DSH itself is away; its `connection/reset` says when it is back.
      if (!now) return
      show(now)
      after = now.ready ? undefined : now.revision
    } while (after !== undefined)
  }

  const stops = [
    onEvent('connected', ask),
    onEvent('disconnected', ask),
    onEvent<{ problem: Notice }>('problem', ({ problem }) => tellOnce(problem)),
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
