/** The server's events. They only make the page quicker: all of it works without the socket. */

import { useEffect, useRef } from 'react'
import { type Dispose, guarded } from '../host/context'
import { socketUrl } from '../host/versions'

const FIRST_RETRY_MS = 500
const LAST_RETRY_MS = 30_000

const bus = new EventTarget()
let socket: WebSocket | undefined

/** Besides the server's types there are `connected`, `disconnected` and `refetch`, from the page itself. */
export function onEvent<Event>(type: string, listener: (event: Event) => void): Dispose {
  const forward = (event: unknown) => listener((event as CustomEvent<Event>).detail)
  bus.addEventListener(type, forward)
  return () => bus.removeEventListener(type, forward)
}

export function useEvent<Event>(type: string, listener: (event: Event) => void): void {
  const latest = useRef(listener)
  latest.current = listener
  useEffect(() => onEvent<Event>(type, event => latest.current(event)), [type])
}

function emit(type: string, detail?: unknown): void {
  bus.dispatchEvent(new CustomEvent(type, { detail }))
}

/** Asks every query on the page again. Call it after an action that changed something. */
export const refetch = () => emit('refetch')

/** Keeps a socket open until disposed of. */
export function connect(): Dispose {
  let timer: ReturnType<typeof setTimeout> | undefined
  let delay = FIRST_RETRY_MS

  function open() {
    let opened = false
    socket = guarded('the event socket', () => new WebSocket(socketUrl('takeback/events')))
    if (!socket) return
    socket.onopen = () => {
      opened = true
      delay = FIRST_RETRY_MS
      emit('connected')
      refetch()
    }
    socket.onmessage = ({ data }) => {
      const event = JSON.parse(data)
      emit(event.type, event)
    }
    socket.onclose = () => {
      timer = setTimeout(open, delay)
      delay = Math.min(delay * 2, LAST_RETRY_MS)
      if (opened) emit('disconnected')
    }
  }

  open()
  return () => {
    clearTimeout(timer)
    if (!socket) return
    socket.onclose = null
    socket.close()
  }
}
