/** One message, named checkpoint, recall or undo in History. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { formatTime, Icon } from '../../frame'
import { ask } from '../actions'
import { OutsideTag, Path } from '../diff/Path'
import { RecallIcon } from '../icons'
import type { Question } from '../question'
import { t } from '../strings'
import type { HistoryItem } from '../wire'

function wayBack(sessionId: string, item: HistoryItem): Question | undefined {
  const { kind, messageId, checkpointId, operationId, text, undoable } = item
  if (kind === 'message' && messageId) return { purpose: 'message', sessionId, target: { messageId }, text }
  if (undoable && operationId) return { purpose: 'undo', sessionId, target: { operationId }, text }
  if (checkpointId && item.state !== 'failed') return { purpose: 'checkpoint', sessionId, target: { checkpointId }, text }
}

interface Props {
  sessionId: string
  item: HistoryItem
  filesOpen: boolean
  stepsOpen: boolean
  toggleFiles(): void
  toggleSteps(): void
}

export function Entry({ sessionId, item, filesOpen, stepsOpen, toggleFiles, toggleSteps }: Props) {
  const { kind, text, time, state, changed, changes, steps, stepId } = item
  const question = wayBack(sessionId, item)
  const icon = kind === 'message' ? <Icon name="User" /> : kind === 'named' ? <Icon name="Check" /> : <RecallIcon />
  const what = t(kind === 'recall' && stepId ? 'kind.step' : `kind.${kind}`)
  return (
    <div className="tb-entry">
      <span className="tb-entry-icon">{icon}</span>
      <div className="tb-grow">
        <div className="tb-clip" title={text}>
          {text || what}
        </div>
        <div className="tb-entry-facts">
          {text && <span>{what}</span>}
          <span>{formatTime(time)}</span>
          {item.withRepository && <span className="tb-tag">{t('git.included')}</span>}
          {state === 'pending' && <span>{t('pending')}</span>}
          {state === 'failed' && <span className="tb-failed">{t('noCheckpoint')}</span>}
          {changed > 0 && (
            <button type="button" className="tb-link" aria-expanded={filesOpen} onClick={toggleFiles}>
              {t('filesChanged', { count: changed })}
            </button>
          )}
          {kind === 'message' && steps > 0 && (
            <button type="button" className="tb-link" aria-expanded={stepsOpen} onClick={toggleSteps}>
              {t('stepCount', { count: steps })}
              <Icon name={stepsOpen ? 'ChevronDown' : 'ChevronRight'} size={12} />
            </button>
          )}
        </div>
        {filesOpen && (
          <ul className="tb-entry-changes">
            {changes.map(({ path, action }) => (
              <li key={path}>
                <Path path={path} />
                <OutsideTag path={path} />
                <span data-action={action}>{t(`did.${action}`)}</span>
              </li>
            ))}
            {changed > changes.length && <li className="tb-muted">{t('more', { count: changed - changes.length })}</li>}
          </ul>
        )}
      </div>
      {question?.purpose === 'message' && changed > 0 && (
        <Button variant="ghost" size="sm" onClick={() => ask({ ...question, only: true })}>
          {t('scope.only')}
        </Button>
      )}
      {question && (
        <Button variant="outline" size="sm" onClick={() => ask(question)}>
          {t(question.purpose === 'undo' ? 'undoAsk' : 'goBack')}
        </Button>
      )}
    </div>
  )
}
