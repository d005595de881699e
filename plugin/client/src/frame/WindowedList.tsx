/** A list that draws only the rows in view. It is one Tab stop; the arrow keys move between rows. */

import { type KeyboardEvent, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react'

interface Props<Item> {
  label: string
  items: readonly Item[]
  itemKey(item: Item): string
  /** A guess is enough: rows are measured once they are drawn. */
  rowHeight: number
  /** Give it a `max-height` or `height`. */
  className?: string
  children(item: Item, index: number): ReactNode
}

const OVERSCAN_PX = 300
const CONTROLS = 'input, button, a'

/** The index of the row that covers `y`. */
function rowAt(tops: number[], y: number): number {
  let [low, high] = [0, tops.length - 2]
  while (low < high) {
    const middle = (low + high + 1) >> 1
    if (tops[middle] <= y) low = middle
    else high = middle - 1
  }
  return low
}

export function WindowedList<Item>({ label, items, itemKey, rowHeight, className = '', children }: Props<Item>) {
  const scroller = useRef<HTMLDivElement>(null)
  const heights = useRef(new Map<string, number>()).current
  const wantsFocus = useRef(false)
  const hadFocus = useRef(false)
  const [measured, setMeasured] = useState(0)
  const [scrollTop, setScrollTop] = useState(0)
  const [activeKey, setActiveKey] = useState<string>()

  const keys = useMemo(() => items.map(itemKey), [items])
  const tops = useMemo(() => {
    const sums = [0]
    for (const key of keys) sums.push(sums[sums.length - 1] + (heights.get(key) ?? rowHeight))
    return sums
  }, [keys, measured])
  const active = useMemo(() => Math.max(keys.indexOf(activeKey!), 0), [keys, activeKey])

  const first = rowAt(tops, scrollTop - OVERSCAN_PX)
  const last = Math.min(rowAt(tops, scrollTop + window.innerHeight + OVERSCAN_PX), items.length - 1)
  const drawn = Array.from({ length: last - first + 1 }, (_, offset) => first + offset)
  // The active row stays, or scrolling away from it would drop the focus.
  if (active < first) drawn.unshift(active)
  if (active > last && items.length > 0) drawn.push(active)

  useLayoutEffect(() => {
    const rows = [...scroller.current!.querySelectorAll<HTMLElement>(':scope > div > [data-index]')]
    // Redrawing a row can take away the control that had the focus, with no blur event.
    if (hadFocus.current && document.activeElement === document.body && keys[active] === activeKey) wantsFocus.current = true
    for (const row of rows) {
      const isActive = Number(row.dataset.index) === active
      const controls = [...row.querySelectorAll<HTMLElement>(CONTROLS)]
      const entry = controls.find(control => !control.matches(':disabled')) ?? row
      for (const stop of [row, ...controls]) stop.tabIndex = isActive && (stop !== row || entry === row) ? 0 : -1
      if (isActive && wantsFocus.current) {
        wantsFocus.current = false
        entry.focus({ preventScroll: true })
        row.scrollIntoView({ block: 'nearest' })
      }
    }
    const measure = () => {
      const resized = rows.filter(row => {
        const key = keys[Number(row.dataset.index)]
        const known = heights.get(key) ?? rowHeight
        if (row.offsetHeight > 0) heights.set(key, row.offsetHeight)
        return row.offsetHeight > 0 && row.offsetHeight !== known
      })
      if (resized.length > 0) setMeasured(count => count + 1)
    }
    measure()
    const observer = new ResizeObserver(measure)
    for (const row of rows) observer.observe(row)
    return () => observer.disconnect()
  })

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.floor(scroller.current!.clientHeight / rowHeight)
    const steps: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity }
    if (!(event.key in steps)) return
    event.preventDefault()
    const next = Math.max(0, Math.min(active + steps[event.key], items.length - 1))
    wantsFocus.current = next !== active
    setActiveKey(keys[next])
  }

  return (
    <div
      ref={scroller}
      className={`tb-list ${className}`}
      onScroll={event => setScrollTop(event.currentTarget.scrollTop)}
      onKeyDown={onKeyDown}
      onFocus={() => (hadFocus.current = true)}
      onBlur={() => (hadFocus.current = false)}
    >
      <div role="list" aria-label={label} style={{ height: tops[items.length] }}>
        {drawn.map(index => (
          <div
            key={keys[index]}
            role="listitem"
            aria-posinset={index + 1}
            aria-setsize={items.length}
            data-index={index}
            style={{ top: tops[index] }}
            onFocus={() => setActiveKey(keys[index])}
          >
            {children(items[index], index)}
          </div>
        ))}
      </div>
    </div>
  )
}
