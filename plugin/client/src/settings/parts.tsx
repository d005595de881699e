/** What the views of this page share. */

import { useState } from 'react'
import { Banner, call, common, errorText, refetch, Spinner, Store, useEvent, useQuery } from '../frame'
import type { Progress, SettingsAnswer } from './wire'

export const useSettings = () => useQuery<SettingsAnswer>('settings/get', {}, ['settings.changed'])

export const folderName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path

/** In place of an answer that has not come. */
export function Waiting({ error, children }: { error?: string; children?: string }) {
  if (error) return <Banner tone="error">{error}</Banner>
  return (
    <div className="tb-empty">
      <Spinner />
      {children ?? common('loading')}
    </div>
  )
}

/** Long work on the server. It lives outside the page, which may be closed and opened again meanwhile. */
export class Job<Answer> extends Store<{ running?: boolean; answer?: Answer; error?: string }> {
  constructor(
    private readonly op: string,
    private readonly request: () => object = () => ({}),
  ) {
    super({})
  }

  start = async () => {
    this.set({ running: true })
    try {
      this.set({ answer: await call<Answer>(this.op, this.request()) })
    } catch (failure) {
      this.set({ error: errorText(failure) })
    }
    refetch()
  }

  forget = () => this.set({})
}

export function useProgress(...tasks: string[]): Progress | undefined {
  const [progress, setProgress] = useState<Progress>()
  useEvent<Progress>('progress', event => tasks.includes(event.task) && setProgress(event))
  return progress
}

/** With no `value`, it only shows that something goes on. */
export function Bar({ label, value, role = 'progressbar' }: { label: string; value?: number; role?: 'progressbar' | 'meter' }) {
  const percent = value === undefined ? undefined : Math.round(Math.min(value, 1) * 100)
  return (
    <div className="tb-settings-bar" role={role} aria-label={label} aria-valuenow={percent}>
      <div style={percent === undefined ? undefined : { width: `${percent}%` }} />
    </div>
  )
}
