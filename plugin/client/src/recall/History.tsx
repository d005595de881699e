/** A session's checkpoints, recalls and undos, newest first. */

import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo, useState } from 'react'
import {
  Banner,
  call,
  common,
  Dialog,
  errorText,
  formatTime,
  Icon,
  IconButton,
  refetch,
  showDialog,
  Spinner,
  useQuery,
  WindowedList,
} from '../frame'
import { ask } from './actions'
import { HistoryIcon, RecallIcon } from './icons'
import { useOffered } from './offered'
import { Path } from './plan/Path'
import type { Question } from './plan/usePlan'
import { t } from './strings'
import type { HistoryItem, Items } from './wire'

const NEWS = ['checkpoint.pending', 'checkpoint.ready', 'checkpoint.failed', 'checkpoints.changed', 'recall.completed']

function wayBack(sessionId: string, item: HistoryItem): Question | undefined {
  const { kind, messageId, checkpointId, operationId, text, undoable } = item
  if (kind === 'message' && messageId) return { purpose: 'message', sessionId, target: { messageId }, text }
  if (undoable && operationId) return { purpose: 'undo', sessionId, target: { operationId }, text }
  if (checkpointId && item.state !== 'failed') return { purpose: 'checkpoint', sessionId, target: { checkpointId }, text }
}

interface EntryProps {
  item: HistoryItem
  question?: Question
  open: boolean
  toggle(): void
}

function Entry({ item: { kind, text, time, state, changed, changes }, question, open, toggle }: EntryProps) {
  const icon = kind === 'message' ? <Icon name="User" /> : kind === 'named' ? <Icon name="Check" /> : <RecallIcon />
  return (
    <div className="tb-entry">
      <span className="tb-entry-icon">{icon}</span>
      <div className="tb-grow">
        <div className="tb-clip" title={text}>
          {text || t(`kind.${kind}`)}
        </div>
        <div className="tb-entry-facts">
          {text && <span>{t(`kind.${kind}`)}</span>}
          <span>{formatTime(time)}</span>
          {state === 'pending' && <span>{t('pending')}</span>}
          {state === 'failed' && <span className="tb-failed">{t('noCheckpoint')}</span>}
          {changed > 0 && (
            <button type="button" className="tb-link" aria-expanded={open} onClick={toggle}>
              {t('filesChanged', { count: changed })}
            </button>
          )}
        </div>
        {open && (
          <ul className="tb-entry-changes">
            {changes.map(({ path, action }) => (
              <li key={path}>
                <Path path={path} />
                <span data-action={action}>{t(`did.${action}`)}</span>
              </li>
            ))}
            {changed > changes.length && <li className="tb-muted">{t('more', { count: changed - changes.length })}</li>}
          </ul>
        )}
      </div>
      {question && (
        <Button variant="outline" size="sm" onClick={() => ask(question)}>
          {t(question.purpose === 'undo' ? 'undoAsk' : 'goBack')}
        </Button>
      )}
    </div>
  )
}

function NewCheckpoint({ sessionId }: { sessionId: string }) {
  const [label, setLabel] = useState('')
  const [saving, setSaving] = useState(false)
  const [error, setError] = useState<string>()

  async function save() {
    setSaving(true)
    setError(undefined)
    try {
      await call('checkpoints/create', { sessionId, label: label.trim() })
      setLabel('')
    } catch (failure) {
      setError(errorText(failure))
    }
    setSaving(false)
    refetch()
  }

  return (
    <>
      <form
        className="tb-new-checkpoint"
        onSubmit={event => {
          event.preventDefault()
          void save()
        }}
      >
        <Input
          className="tb-grow"
          data-modal-autofocus
          aria-label={t('checkpointName')}
          placeholder={t('checkpointName')}
          maxLength={200}
          value={label}
          onChange={event => setLabel(event.target.value)}
        />
        <Button type="submit" variant="outline" disabled={saving || label.trim() === ''} icon={saving ? <Spinner /> : undefined}>
          {t('saveCheckpoint')}
        </Button>
      </form>
      {error && <Banner tone="error">{error}</Banner>}
    </>
  )
}

function History({ sessionId, close }: { sessionId: string; close(): void }) {
  const { data, error } = useQuery<Items<HistoryItem>>('history/list', { sessionId }, NEWS)
  const [opened, setOpened] = useState<string>()
  const items = useMemo(() => data?.items.toReversed(), [data])

  return (
    <Dialog title={t('history')} size="medium" onClose={close}>
      <NewCheckpoint sessionId={sessionId} />
      {error && <Banner tone="error">{error}</Banner>}
      {items?.length ? (
        <WindowedList label={t('history')} className="tb-history" items={items} itemKey={({ id }) => id} rowHeight={56}>
          {item => (
            <Entry
              item={item}
              question={wayBack(sessionId, item)}
              open={opened === item.id}
              toggle={() => setOpened(opened === item.id ? undefined : item.id)}
            />
          )}
        </WindowedList>
      ) : (
        !error && <div className="tb-empty">{items ? t('noHistory') : common('loading')}</div>
      )}
    </Dialog>
  )
}

export function HistoryButton({ sessionId }: { sessionId: string }) {
  if (!useOffered(sessionId)) return null
  return (
    <IconButton label={t('history')} onClick={() => showDialog(close => <History sessionId={sessionId} close={close} />)}>
      <HistoryIcon />
    </IconButton>
  )
}
