/** Answers of the API that stay current. Components that ask the same thing share one request. */

import { useMemo, useSyncExternalStore } from 'react'
import type { Dispose } from '../host/context'
import { call, errorText } from './api'
import { onEvent } from './events'
import { Store } from './store'

/** Both are undefined until the first answer. `data` outlives a later failure. */
export interface Answered<Answer> {
  data?: Answer
  error?: string
}

class Query<Answer> {
  readonly state = new Store<Answered<Answer>>({})
  private readers = 0
  private stopListening: Dispose[] = []
  private loading = false
  private outdated = false

  constructor(
    private readonly key: string,
    private readonly ask: () => Promise<Answer>,
    private readonly events: readonly string[],
  ) {}

  subscribe = (listener: () => void): Dispose => {
    if (this.readers++ === 0) {
      queries.set(this.key, this)
      this.stopListening = ['refetch', ...this.events].map(type => onEvent(type, this.load))
      void this.load()
    }
    const unsubscribe = this.state.subscribe(listener)
    return () => {
      unsubscribe()
      if (--this.readers > 0) return
      for (const stop of this.stopListening) stop()
      queries.delete(this.key)
    }
  }

  /** A burst of events costs one more request, after the one under way. */
  private load = async () => {
    this.outdated = true
    if (this.loading) return
    this.loading = true
    while (this.outdated) {
      this.outdated = false
      try {
        this.state.set({ data: await this.ask() })
      } catch (failure) {
        this.state.update(({ data }) => ({ data, error: errorText(failure) }))
      }
    }
    this.loading = false
  }
}

const queries = new Map<string, Query<any>>()

/** Asks when mounted, on each of `events`, after a reconnect and on `refetch()`. */
export function useQuery<Answer>(op: string, request: object = {}, events: readonly string[] = []): Answered<Answer> {
  const key = JSON.stringify([op, request, events])
  const query = useMemo((): Query<Answer> => {
    if (!queries.has(key)) queries.set(key, new Query(key, () => call<Answer>(op, request), events))
    return queries.get(key)!
  }, [key])
  return useSyncExternalStore(query.subscribe, query.state.getSnapshot)
}
