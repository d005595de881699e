/** What the three lists share: search, selection, and one action at a time. */

import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useMemo, useState } from 'react'
import { Checkbox, Icon, Spinner, toastError, WindowedList } from '../frame'
import { type Named, titleOf } from './api'
import { t } from './strings'

export function useSearch<Item extends Named & { cwd: string }>(items: readonly Item[]) {
  const [query, setQuery] = useState('')
  const found = useMemo(() => {
    const words = query.toLowerCase().split(/\s+/)
    return items.filter(item => {
      const text = `${titleOf(item)}\n${item.cwd}`.toLowerCase()
      return words.every(word => text.includes(word)) || item.id === query.trim()
    })
  }, [items, query])
  const field = (
    <div className="tb-grow tb-trash-search">
      <Input
        type="search"
        icon={<Icon name="Search" />}
        placeholder={t('search')}
        aria-label={t('search')}
        value={query}
        onChange={event => setQuery(event.target.value)}
      />
    </div>
  )
  return { found, field }
}

export interface Selection<Item> {
  items: readonly Item[]
  /** Only what is listed: an action never reaches a row that a search has hidden. */
  chosen: Item[]
  has(item: Item): boolean
  set(items: readonly Item[], on: boolean): void
}

export function useSelection<Item extends Named>(items: readonly Item[]): Selection<Item> {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set())
  const chosen = useMemo(() => items.filter(({ id }) => ids.has(id)), [items, ids])
  // A session that left the list and came back must not come back selected.
  if (chosen.length < ids.size) setIds(new Set(chosen.map(({ id }) => id)))
  function set(changed: readonly Item[], on: boolean) {
    const next = new Set(ids)
    for (const { id } of changed) next[on ? 'add' : 'delete'](id)
    setIds(next)
  }
  return { items, chosen, has: ({ id }) => ids.has(id), set }
}

export function useAction() {
  const [busy, setBusy] = useState(false)
  function run(action: () => Promise<unknown>) {
    setBusy(true)
    void action()
      .catch(toastError)
      .finally(() => setBusy(false))
  }
  return { busy, run }
}

interface ChooserProps<Item> {
  label: string
  selection: Selection<Item>
  /** Beside "select all". */
  summary: string
  busy?: boolean
  actions?: ReactNode
  children(item: Item): ReactNode
}

export function Chooser<Item extends Named>({ label, selection, summary, busy, actions, children }: ChooserProps<Item>) {
  const { items, chosen, has, set } = selection
  const all = chosen.length === items.length || (chosen.length > 0 && 'mixed')
  return (
    <div className="tb-trash-chooser">
      <div className="tb-trash-bar">
        <Checkbox label={t('selectAll')} checked={all} onChange={on => set(items, on)} />
        <span className="tb-grow tb-muted">{summary}</span>
        {busy && <Spinner />}
        {actions}
      </div>
      <WindowedList label={label} className="tb-trash-list" items={items} itemKey={({ id }) => id} rowHeight={56}>
        {item => (
          <div className="tb-trash-row">
            <Checkbox label={t('select', { title: titleOf(item) })} checked={has(item)} onChange={on => set([item], on)} />
            {children(item)}
          </div>
        )}
      </WindowedList>
    </div>
  )
}

export function Waiting({ children }: { children: string }) {
  return (
    <div className="tb-empty">
      <Spinner />
      {children}
    </div>
  )
}
