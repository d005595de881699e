/** Drawn here because 0.1's `Toast` has no action, and neither version's waits while it is being read. */

import { type ReactNode, useEffect, useState } from 'react'
import { createPortal } from 'react-dom'
import type { Dispose } from '../host/context'
import { Icon } from '../host/versions'
import { errorText } from './api'
import { Spinner } from './controls'
import { Store, useStore } from './store'
import { common } from './strings'

export interface ToastOptions {
  tone?: 'success' | 'info' | 'warning' | 'progress'
  /** Drawn below the text. */
  details?: ReactNode
  action?: { label: string; run(): unknown }
  /** Stays until it is dismissed. */
  sticky?: boolean
  holdMs?: number
  /** Takes the place of the toast with the same key. The default is the text. */
  key?: string
  onDismiss?(): void
}

type Shown = ToastOptions & { key: string; text: string; dismiss: Dispose }

const HOLD_MS = 5000
const HOLD_FOR_ACTION_MS = 15_000

const toasts = new Store<Shown[]>([])

export function toast(text: string, options: ToastOptions = {}): Dispose {
  const dismiss = () => toasts.update(all => all.filter(other => other !== shown))
  const shown: Shown = { key: text, ...options, text, dismiss }
  toasts.update(all => {
    const index = all.findIndex(({ key }) => key === shown.key)
    return index < 0 ? [...all, shown] : all.with(index, shown)
  })
  return dismiss
}

export function toastError(failure: unknown): void {
  toast(errorText(failure), { tone: 'warning', sticky: true })
}

function Toast({ shown }: { shown: Shown }) {
  const { text, details, tone = 'success', action, sticky, dismiss, onDismiss } = shown
  const [hovered, setHovered] = useState(false)
  const [focused, setFocused] = useState(false)
  useEffect(() => {
    if (sticky || hovered || focused) return
    const timer = setTimeout(dismiss, shown.holdMs ?? (action ? HOLD_FOR_ACTION_MS : HOLD_MS))
    return () => clearTimeout(timer)
  }, [shown, hovered, focused])

  function close() {
    dismiss()
    onDismiss?.()
  }

  async function act() {
    dismiss()
    await action?.run()
  }

  return (
    <div
      className="tb-toast"
      role={tone === 'warning' ? 'alert' : 'status'}
      data-tone={tone}
      onPointerEnter={() => setHovered(true)}
      onPointerLeave={() => setHovered(false)}
      onFocus={() => setFocused(true)}
      onBlur={() => setFocused(false)}
    >
      {tone === 'progress' ? <Spinner /> : tone !== 'info' && <Icon name={tone === 'success' ? 'Check' : 'Warning'} />}
      <div className="tb-toast-text">
        {text}
        {details}
      </div>
      {action && (
        <button type="button" className="tb-toast-action" onClick={() => act().catch(toastError)}>
          {action.label}
        </button>
      )}
      <button type="button" className="tb-toast-close" aria-label={common('dismiss')} onClick={close}>
        <Icon name="Close" size={14} />
      </button>
    </div>
  )
}

export function Toasts() {
  return createPortal(
    <div className="tb-toasts">
      {useStore(toasts).map(shown => (
        <Toast key={shown.key} shown={shown} />
      ))}
    </div>,
    document.body,
  )
}
