/** Places in DSH's page, shared with other plugins. */

import { Component as Base, type ComponentType, type ReactNode } from 'react'
import { useLocale } from '../frame/strings'
import { context, type Dispose, guarded, lacks, noteFailure, type SlotEntry, type SlotOptions } from './context'

const nothing: Dispose = () => {}
const declared = new Set<string>()

/** A control that fails, as on a field that a newer page lacks, takes nothing else with it. */
class Contained extends Base<{ name: string; children: ReactNode; instead?: ReactNode }, { failed: boolean }> {
  state = { failed: false }
  static getDerivedStateFromError = () => ({ failed: true })
  componentDidCatch = (failure: unknown) => noteFailure(this.props.name, failure)
  render = () => (this.state.failed ? this.props.instead : this.props.children)
}

/** A slot counts as lacking until the page declares it. */
function whenDeclared(name: string, register: () => Dispose): void {
  if (!declared.has(name)) lacks.set(name, name)
  guarded(name, () =>
    context.slots.inject(name, () => {
      if (!declared.has(name)) lacks.delete(name)
      declared.add(name)
      return guarded(name, register) ?? nothing
    }),
  )
}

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
    return (
      <Contained name={name}>
        <Component {...props} />
      </Contained>
    )
  }
  whenDeclared(name, () => context.slots.register({ name, ...options, priority: freePriority(name, options, 0) }, Localized))
}

/** Draws `Wrapper` around whatever a keyed slot would have drawn: the stock entry, or another plugin's. */
export function wrapSlot<Props extends object>(
  name: string,
  key: string,
  Wrapper: ComponentType<{ host: Props; children: ReactNode }>,
): void {
  const others = () => context.slots.entries(name).filter(entry => entry.options.key === key && entry.component !== Outer)
  let inner: SlotEntry | undefined
  let unregister = nothing

  function Around({ Stock, props }: { Stock?: ComponentType<Props>; props: Props }) {
    useLocale()
    const stock = Stock && <Stock {...props} />
    return (
      <Contained name={name} instead={stock}>
        <Wrapper host={props}>{stock}</Wrapper>
      </Contained>
    )
  }
  const Outer = (props: Props) => <Around Stock={inner?.component} props={props} />

  /** Private: from 0.2.2 on the entry has slots of its own, and no other entry is given the means to draw them. */
  function wrapInPlace(entry: SlotEntry): Dispose {
    const Stock = entry.component
    const Wrapped = (entry.component = (props: Props) => <Around Stock={Stock} props={props} />)
    return () => void (entry.component === Wrapped && (entry.component = Stock))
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
    if (next.children) return void (unregister = wrapInPlace(next))
    priority = freePriority(name, { key }, (next.options.priority ?? 0) - 1)
    unregister = context.slots.register({ name, key, priority, locale: next.locale, inject: next.inject }, Outer)
  }

  whenDeclared(name, () => {
    guarded(name, follow)
    const unsubscribe = context.slots.subscribe(name, () => guarded(name, follow))
    return () => {
      unsubscribe()
      unregister()
      inner = undefined
    }
  })
}
