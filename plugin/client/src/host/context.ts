/** The plugin's handle on DSH's page, and registrations that cannot take the page down. */

import type { ComponentType } from 'react'

export type Dispose = () => void

export interface Observable<T> {
  getSnapshot(): T
  subscribe(listener: () => void): Dispose
}

export interface SlotOptions {
  id?: string
  key?: string
  order?: number
  priority?: number
  locale?: string
  label?: () => string
}

export interface SlotEntry {
  component: ComponentType<any>
  options: SlotOptions
  locale?: string
  inject?: unknown
  children?: object
}

export interface Context {
  slots: {
    inject(name: string, register: () => Dispose): unknown
    register(options: SlotOptions & { name: string; inject?: unknown }, component: ComponentType<any>): Dispose
    entries(name: string): readonly SlotEntry[]
    subscribe(name: string, listener: () => void): Dispose
  }
  locale: Observable<{ active: string }>
  inject(services: string[], start: (scope: Context) => void): unknown
  effect(start: () => Dispose): unknown
  on(event: string, listener: (...values: any[]) => void): Dispose
  get(service: string): any
}

export let context: Context

export function attach(given: Context): void {
  context = given
}

/** What could not be drawn or set up, with the cause if there is one. The doctor names them. */
export const lacks = new Map<string, string>()

export const noteFailure = (what: string, failure: unknown) => void lacks.set(what, `${what} (${failure})`.slice(0, 300))

/** DSH replaces the whole application with an error page if a plugin throws while it loads. */
export function guarded<T>(what: string, action: () => T): T | undefined {
  try {
    return action()
  } catch (failure) {
    console.error(`dsh-takeback: ${what} failed`, failure)
    noteFailure(what, failure)
    return undefined
  }
}

/** Starts something that is disposed of when the plugin unloads. */
export function whileLoaded(start: () => Dispose): void {
  context.effect(start)
}

/** Tells of each slash command that was run from this page and succeeded. */
export function onCommand(listener: (sessionId: string, name: string) => void): Dispose {
  return context.on('command/executed', (sessionId, name, result) => result.kind === 'success' && listener(sessionId, name))
}

export function addStyles(css: string): void {
  whileLoaded(() => {
    const style = document.createElement('style')
    style.dataset.plugin = 'dsh-takeback'
    style.textContent = css
    document.head.append(style)
    return () => style.remove()
  })
}
