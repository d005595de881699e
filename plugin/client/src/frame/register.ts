import { addStyles, whileLoaded } from '../host/context'
import { slot } from '../host/slots'
import { closeDialogs, Dialogs } from './dialogs'
import css from './frame.css'
import { followStatus } from './status'
import { Toasts } from './toasts'

export function register(): void {
  addStyles(css)
  slot('shell.overlay', { id: 'takeback-dialogs' }, Dialogs)
  slot('shell.overlay', { id: 'takeback-toasts' }, Toasts)
  whileLoaded(() => closeDialogs)
  whileLoaded(followStatus)
}
