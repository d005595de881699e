/**
 * A slash command's row in the chat. DSH logs only the English text of its result. That can be translated if it has no
 * values, or if they are what was typed. Any other result stays in English.
 */

import { noticeText } from '../frame'
import { HistoryIcon } from './icons'
import { t } from './strings'

interface Props {
  node: { name: string; args: string | null; outcome: { kind: string; text?: string } | null }
}

const SAVED = 'Checkpoint {name} saved. History leads back to it.'

export function CommandResult({ node: { name, args, outcome } }: Props) {
  const known = name === 'checkpoint' && outcome?.kind === 'success' && { template: SAVED, values: { name: args?.trim() ?? '' } }
  return (
    <div className="tb-command" data-kind={outcome?.kind}>
      <HistoryIcon />
      {name}
      <span>{outcome ? noticeText({ message: outcome.text ?? '', ...known }) : t('commandRunning')}</span>
    </div>
  )
}
