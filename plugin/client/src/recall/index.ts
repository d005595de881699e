/** Recall: the controls on each message, the plan's dialog, versions and history. */

import { addStyles, describeCommands, hasArchiveView, noticeText, slot, wrapSlot } from '../frame'
import { Archived } from './Archived'
import { CommandResult } from './CommandResult'
import { followCommands } from './commands'
import { HistoryButton } from './history/History'
import { Message } from './Message'
import { OtherFiles } from './OtherFiles'
import { ComposerWatch, followOtherPages } from './otherPages'
import { OpenEndPager } from './Pager'
import planCss from './plan/plan.css'
import css from './recall.css'
import { StepActions } from './StepActions'
import { t } from './strings'

const COMMANDS = ['checkpoint', 'recall', 'undo-recall']

export function register(): void {
  addStyles(css + planCss)
  for (const kind of ['user', 'steering']) wrapSlot('conversation.chat.node', kind, Message)
  slot('shell.overlay', { id: 'takeback-steps' }, StepActions)
  slot('conversation.session.header.utilities', { id: 'takeback-history', order: 50 }, HistoryButton)
  slot('conversation.input.dock', { id: 'takeback-versions', order: -50 }, OpenEndPager)
  slot('conversation.input.dock', { id: 'takeback-files', order: -60 }, OtherFiles)
  if (!hasArchiveView) slot('settings.section', { id: 'takeback-archived', order: 91, label: () => t('archived') }, Archived)
  for (const key of COMMANDS) slot('conversation.chat.commandview', { key }, CommandResult)
  slot('conversation.input.dock', { id: 'takeback-composer' }, ComposerWatch)
  followOtherPages()
  followCommands()
  describeCommands(COMMANDS, message => noticeText({ message }))
}
