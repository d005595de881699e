/** Recall: the controls on each message, the plan's dialog, versions and history. */

import { addStyles, slot, wrapSlot } from '../frame'
import { followCommands } from './commands'
import { HistoryButton } from './History'
import { Message } from './Message'
import { OpenEndPager } from './Pager'
import planCss from './plan/plan.css'
import css from './recall.css'

export function register(): void {
  addStyles(css + planCss)
  for (const kind of ['user', 'steering']) wrapSlot('conversation.chat.node', kind, Message)
  slot('conversation.session.header.utilities', { id: 'takeback-history', order: 50 }, HistoryButton)
  slot('conversation.input.dock', { id: 'takeback-versions', order: -50 }, OpenEndPager)
  followCommands()
}
