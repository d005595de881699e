/** Dialogs live in the overlay, so that they outlast the message or menu that opened them. */

import { Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { Component, type KeyboardEvent, type ReactNode, useRef } from 'react'
import type { Dispose } from '../host/context'
import { Icon, useModalFocus } from '../host/versions'
import { Store, useStore } from './store'
import { common } from './strings'
import { toastError } from './toasts'

interface Opened {
  id: number
  draw(close: Dispose): ReactNode
  close: Dispose
}

const dialogs = new Store<Opened[]>([])
let lastId = 0

/** Opens a dialog above any that are open. `draw` returns a component that renders a `Dialog`. */
export function showDialog(draw: Opened['draw']): Dispose {
  const id = ++lastId
  const close = () => dialogs.update(all => all.filter(other => other.id !== id))
  dialogs.update(all => [...all, { id, draw, close }])
  return close
}

export const closeDialogs = () => dialogs.set([])

/** The host drops a slot's entry for good once it throws, which would take all later dialogs with it. */
class Contained extends Component<{ close: Dispose; children: ReactNode }> {
  state = { failed: false }
  static getDerivedStateFromError = () => ({ failed: true })

  componentDidCatch(failure: unknown) {
    this.props.close()
    toastError(failure)
  }

  render() {
    return this.state.failed ? null : this.props.children
  }
}

export function Dialogs() {
  return useStore(dialogs).map(({ id, draw, close }) => (
    <Contained key={id} close={close}>
      {draw(close)}
    </Contained>
  ))
}

interface DialogProps {
  title: string
  onClose(): void
  /** Called for Enter anywhere but on a button or in a text area. */
  onEnter?(): void
  size?: 'small' | 'medium' | 'large'
  footer?: ReactNode
  children: ReactNode
}

/** The element with `data-modal-autofocus` gets the focus. */
export function Dialog({ title, onClose, onEnter, size = 'small', footer, children }: DialogProps) {
  const content = useRef<HTMLDivElement>(null)
  useModalFocus(content, onClose)

  function onKeyDown({ key, repeat, target, nativeEvent }: KeyboardEvent) {
    if (key !== 'Enter' || nativeEvent.isComposing) return
    // A key still held from opening the dialog must not confirm it.
    if (repeat) nativeEvent.preventDefault()
    else if (!(target as Element).closest('button, textarea, a')) onEnter?.()
  }

  return (
    <Modal open headless title={title} className={`tb-modal tb-modal-${size}`} onClose={onClose}>
      <div ref={content} className="tb-dialog" tabIndex={-1} onKeyDown={onKeyDown}>
        <header>
          <h2>{title}</h2>
          <button type="button" className="tb-icon-button" aria-label={common('close')} onClick={onClose}>
            <Icon name="Close" size={14} />
          </button>
        </header>
        <div className="tb-dialog-body">{children}</div>
        {footer && <footer>{footer}</footer>}
      </div>
    </Modal>
  )
}
