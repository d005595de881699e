/** Places in DSH's page, shared with other plugins. */

import type { ComponentType, ReactNode } from 'react'
import { useLocale } from '../frame/strings'
import { context, type Dispose, guarded, type SlotOptions } from './context'

const nothing: Dispose = () => {}

/** The highest priority, from `from` down, that no other entry of the same cell has. The lowest renders. */
function freePriority(name: string, cell: SlotOptions, from: number): number {
  const taken = context.slots
    .entries(name)
    .filter(({ options }) => options.key === cell.key && options.id === cell.id)
    .map(({ options }) => options.priority ?? 0)
  let priority = from
  while (taken.includes(priority)) priority--
  return priority
}

/** Draws `Component` in a slot, if and when the host has that slot. */
export function slot<Props extends object>(name: string, options: SlotOptions, Component: ComponentType<Props>): void {
  function Localized(props: Props) {
    useLocale()
    return <Component {...props} />
  }
  const register = () => context.slots.register({ name, ...options, priority: freePriority(name, options, 0) }, Localized)
  guarded(name, () => context.slots.inject(name, () => guarded(name, register) ?? nothing))
}

/** Draws `Wrapper` around whatever a keyed slot would have drawn: the stock entry, or another plugin's. */
export function wrapSlot<Props extends object>(
  name: string,
  key: string,
  Wrapper: ComponentType<{ host: Props; children: ReactNode }>,
): void {
  const others = () => context.slots.entries(name).filter(entry => entry.options.key === key && entry.component !== Outer)
  let inner: ReturnType<typeof others>[number] | undefined
  let unregister = nothing

  function Outer(props: Props) {
    useLocale()
    return <Wrapper host={props}>{inner && <inner.component {...props} />}</Wrapper>
  }

  // Entries come in any order. Once we hold a priority we keep to entries behind it, or two wrappers would leapfrog.
  let priority = -Infinity
  function follow() {
    const next = others().find(entry => (entry.options.priority ?? 0) > priority)
    if (next === inner) return
    inner = next
    unregister()
    unregister = nothing
    if (!next) return
    priority = freePriority(name, { key }, (next.options.priority ?? 0) - 1)
    unregister = context.slots.register({ name, key, priority, locale: next.locale, inject: next.inject }, Outer)
  }

  guarded(name, () =>
    context.slots.inject(name, () => {
      guarded(name, follow)
      const unsubscribe = guarded(name, () => context.slots.subscribe(name, () => guarded(name, follow)))
      return () => {
        unsubscribe?.()
        unregister()
        inner = undefined
      }
    }),
  )
}
