/** A slash command's row in the chat. The log holds its result in English, so the host's own row would too. */

import { sentenceText } from '../frame'
import { HistoryIcon } from './icons'
import { t } from './strings'

interface Props {
  node: { name: string; outcome: { kind: string; text?: string } | null }
}

export function CommandResult({ node: { name, outcome } }: Props) {
  return (
    <div className="tb-command" data-kind={outcome?.kind}>
      <HistoryIcon />
      {name}
      <span>{outcome ? sentenceText(outcome.text ?? '') : t('commandRunning')}</span>
    </div>
  )
}
