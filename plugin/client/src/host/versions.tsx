/** Every difference between the pages of DSH 0.1.x and 0.2.x. Each is chosen by what the host has. */

import * as primitives from '@deepseek-ai/dsh-client-ui-primitives'
import { type FC, type ReactNode, type RefObject, useLayoutEffect, useMemo, useRef, useSyncExternalStore } from 'react'
import { context, type Dispose, type Observable } from './context'

export { guarded } from './context'

const optional = primitives as unknown as Record<string, FC<any> | undefined>

// Primitives

export type IconName =
  | 'Branch'
  | 'Check'
  | 'ChevronDown'
  | 'ChevronLeft'
  | 'ChevronRight'
  | 'Clock'
  | 'Close'
  | 'Edit'
  | 'FolderOpen'
  | 'Paperclip'
  | 'Plus'
  | 'Refresh'
  | 'Search'
  | 'Trash'
  | 'User'
  | 'Warning'

export function Icon({ name, size = 16 }: { name: IconName; size?: number }) {
  const Drawn = ['Regular', '16', '14'].map(suffix => optional[`Icon${name}Outline${suffix}`]).find(Boolean)
  return (
    <span className="tb-icon" aria-hidden>
      {Drawn && <Drawn size={size} />}
    </span>
  )
}

/** The line width of the host's icons, for those that we draw ourselves. */
export const iconStroke = 'ICON_REGULAR_STROKE' in primitives ? 1 : 1.3

/** A row of the sidebar's session menu. Undefined on 0.1, whose menu takes no additions. */
export const MenuItemButton = optional.MenuItemButton as
  | FC<{ icon?: ReactNode; danger?: boolean; separatorBefore?: boolean; onSelect(): void; children: ReactNode }>
  | undefined

const TABBABLE = ':is(button, input, textarea, select, a[href], [tabindex]):not(:disabled, [tabindex="-1"])'
const modals: HTMLElement[] = []

/** 0.1's `Modal` neither takes, keeps nor returns the focus, and its Escape closes every open dialog at once. */
export function useModalFocus(content: RefObject<HTMLElement | null>, onClose: () => void): void {
  const close = useRef(onClose)
  close.current = onClose
  useLayoutEffect(() => {
    const modal = content.current
    if (!modal || 'useModalLayer' in primitives) return
    const opener = document.activeElement as HTMLElement | null
    const onKey = (event: KeyboardEvent) => {
      if (modals.at(-1) !== modal || event.isComposing) return
      if (event.key === 'Escape') {
        event.stopImmediatePropagation()
        close.current()
      } else if (event.key === 'Tab') {
        const stops = [...modal.querySelectorAll<HTMLElement>(TABBABLE)]
        if (event.shiftKey) stops.reverse()
        if (document.activeElement !== stops.at(-1) && modal.contains(document.activeElement)) return
        event.preventDefault()
        stops[0]?.focus()
      }
    }
    modals.push(modal)
    ;(modal.querySelector<HTMLElement>('[data-modal-autofocus]') ?? modal).focus()
    document.addEventListener('keydown', onKey, true)
    return () => {
      document.removeEventListener('keydown', onKey, true)
      modals.splice(modals.indexOf(modal), 1)
      opener?.focus()
    }
  }, [content])
}

/** The row that holds a message's Copy button. No slot reaches it, and only 0.2 marks it. */
export function actionRow(message: HTMLElement): Element | null {
  const marked = message.querySelector('[data-clock]')
  return marked ?? [...message.querySelectorAll('[class*="_actions"]:has(> button)')].at(-1) ?? null
}

// Navigation

export interface SessionSummary {
  id: string
  displayTitle: string
  blank?: boolean
  running?: boolean
  origin?: string
  cwd?: string
  updatedAt?: number
  retainedBy?: { mainView?: number }
}

export const sessionList = (): Observable<{ byId: Record<string, SessionSummary>; current?: string }> =>
  context.get('sessions').list

export const workspaceList = (): Observable<{ archivedSessionIds: readonly string[] }> => context.get('workspaces').list

export function useHostList<Value>(list: Observable<Value>): Value {
  const subscribe = useMemo(() => list.subscribe.bind(list), [list])
  return useSyncExternalStore(subscribe, () => list.getSnapshot())
}

/** 0.1 can neither list nor bring back an archived session. Its session menu, which takes no additions, tells it apart. */
export const hasArchiveView = MenuItemButton !== undefined

export function currentSession(): string | undefined {
  const { byId, current } = sessionList().getSnapshot()
  return current ?? Object.values(byId).find(session => session.retainedBy?.mainView)?.id
}

export const refreshSessions = (): Promise<void> => context.get('sessions').refresh()

/**
 * 0.1 keeps the last session it showed until another is opened, marked as removed for good. Restored, that one
 * would take no prompt. No public call lets go of it, so this does what opening another would.
 */
export function releaseRemovedSession(): () => void {
  const found = context.get('sessions')
  const sessions = found[Symbol.for('cordis.original')] ?? found
  return sessionList().subscribe(() => {
    if (!sessions.watched || sessions.eligible?.(sessions.watched) !== false) return
    if (sessions.list.getSnapshot().phase === 'pending') return
    sessions.watched = undefined
    sessions.sweepDeferred?.()
  })
}

/** Waits until `holds`, and goes on regardless after a while. */
function until<T>(source: Observable<T>, holds: (value: T) => boolean): Promise<void> {
  return new Promise(resolve => {
    const finish = () => {
      clearTimeout(timer)
      unsubscribe()
      resolve()
    }
    const timer = setTimeout(finish, 10_000)
    const unsubscribe = source.subscribe(() => holds(source.getSnapshot()) && finish())
    if (holds(source.getSnapshot())) finish()
  })
}

export async function openSession(id: string): Promise<void> {
  // Our answer can overtake the host's own news, and the page leaves a session that it believes archived.
  if (!sessionList().getSnapshot().byId[id]) await refreshSessions()
  await until(sessionList(), ({ byId }) => id in byId)
  await until(workspaceList(), ({ archivedSessionIds }) => !archivedSessionIds.includes(id))
  const workspace = context.get('uiWorkspace')
  if (workspace?.openSession) workspace.openSession(id)
  else context.get('sessions').open(id)
  // 0.1 puts a session's saved draft into the composer only once it has drawn it.
  await new Promise(resolve => {
    requestAnimationFrame(() => setTimeout(resolve))
    setTimeout(resolve, 200)
  })
}

// Composer

export * from './drafts'

export interface Composed {
  text: string
  files: File[]
}

/** What is in the composer of a session that is open. */
export function readComposer(sessionId: string): Composed {
  const conversation = context.get('conversation')
  const { draft, attachmentIds, imageIds } = conversation.input.shell(sessionId).snapshot
  const attached: { file: File }[] = attachmentIds
    ? conversation.resolveDraftAttachments(attachmentIds)
    : conversation.draftImages(imageIds ?? [])
  return { text: draft, files: attached.map(({ file }) => file) }
}

export const onComposerChange = (sessionId: string, listener: () => void): Dispose =>
  context.get('conversation').input.shell(sessionId).state.subscribe(listener)

/** Replaces the composer's text and adds files to those it has. Before 0.1.5 it takes only images. */
export function writeComposer(sessionId: string, { text, files }: Composed): void {
  const conversation = context.get('conversation')
  const input = conversation.input.shell(sessionId)
  const ids = (drafts: { id: string }[]) => drafts.map(({ id }) => id)
  input.setDraft(text)
  if (input.addAttachments) input.addAttachments(ids(conversation.createDrafts(sessionId, files)))
  else input.addImages(ids(conversation.createDraftImages(files)))
  if (input.focus) input.focus()
  else document.querySelector<HTMLElement>('[data-composer-input]')?.focus()
}

/** Private: the composer's menu translates only DSH's own commands, and has no hook for others. */
export function describeCommands(names: readonly string[], translate: (description: string) => string): void {
  context.inject(['commandUi'], scope => {
    const found = scope.get('commandUi')
    const menu = found[Symbol.for('cordis.original')] ?? found
    const inner: ((...asked: unknown[]) => Promise<{ name: string; description?: string }[]>) | undefined = menu.candidates
    if (!inner) return
    scope.effect(() => {
      const outer = async (...asked: unknown[]) =>
        (await inner.apply(menu, asked)).map(row =>
          names.includes(row.name) && row.description ? { ...row, description: translate(row.description) } : row,
        )
      menu.candidates = outer
      return () => void (menu.candidates === outer && (menu.candidates = inner))
    })
  })
}

// Transport

/** As the host's own client builds it: the desktop app's page is not on the server's origin. */
export function socketUrl(path: string): URL {
  const { __DSH_TRANSPORT__: transport } = globalThis as { __DSH_TRANSPORT__?: { streamBaseUrl?: string } }
  const url = new URL(path, transport?.streamBaseUrl ?? document.baseURI)
  url.protocol = ['https:', 'wss:'].includes(url.protocol) ? 'wss:' : 'ws:'
  return url
}
