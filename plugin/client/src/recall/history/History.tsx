/** A session's checkpoints, steps, recalls and undos, newest first. */

import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo, useState } from 'react'
import { Banner, call, common, Dialog, errorText, IconButton, refetch, showDialog, Spinner, useLocale, useQuery, WindowedList } from '../../frame'
import { DiffView, Indented } from '../diff/DiffView'
import { HistoryIcon } from '../icons'
import { useOffered } from '../offered'
import { t } from '../strings'
import type { Diff, HistoryItem, Items } from '../wire'
import { Entry } from './Entry'
import { layOut, type OpenDiffs, type OpenSteps, type Row } from './rows'
import { StepFile, StepRow, StepsWatch } from './Steps'

const NEWS = ['checkpoint.pending', 'checkpoint.ready', 'checkpoint.failed', 'checkpoints.changed', 'steps.changed', 'recall.completed']

/** Closes what is open, or opens it with nothing loaded yet. */
function toggled<Value extends object>(open: ReadonlyMap<string, Partial<Value>>, key: string) {
  const next = new Map(open)
  return next.delete(key) ? next : next.set(key, {})
}

/** An answer does not open again what has been closed in the meantime. */
const filled = <Value,>(open: ReadonlyMap<string, Value>, key: string, value: Value) => (open.has(key) ? new Map(open).set(key, value) : open)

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

function Entries({ sessionId, items }: { sessionId: string; items: HistoryItem[] }) {
  const [filesOf, setFilesOf] = useState<string>()
  const [steps, setSteps] = useState<OpenSteps>(new Map())
  const [diffs, setDiffs] = useState<OpenDiffs>(new Map())
  const locale = useLocale()
  const rows = useMemo(() => [...layOut(items, steps, diffs)], [items, steps, diffs, locale])

  function toggleDiff({ key, step, change, open }: Extract<Row, { type: 'file' }>) {
    setDiffs(toggled(diffs, key))
    if (open) return
    call<Diff>('steps/diff', { sessionId, stepId: step.id, path: change.path })
      .then(diff => ({ diff }), failure => ({ error: errorText(failure) }))
      .then(loaded => setDiffs(now => filled(now, key, loaded)))
  }

  function draw(row: Row) {
    if (row.type === 'step') return <StepRow sessionId={sessionId} step={row.step} />
    if (row.type === 'file') return <StepFile row={row} toggle={() => toggleDiff(row)} />
    if (row.type !== 'entry') return <DiffView row={row} />
    const { id, messageId } = row.item
    return (
      <Entry
        sessionId={sessionId}
        item={row.item}
        filesOpen={filesOf === id}
        stepsOpen={steps.has(messageId!)}
        toggleFiles={() => setFilesOf(filesOf === id ? undefined : id)}
        toggleSteps={() => setSteps(toggled(steps, messageId!))}
      />
    )
  }

  return (
    <>
      {[...steps.keys()].map(id => (
        <StepsWatch key={id} sessionId={sessionId} messageId={id} onAnswer={answer => setSteps(now => filled(now, id, answer))} />
      ))}
      <WindowedList label={t('history')} className="tb-history" items={rows} itemKey={({ key }) => key} rowHeight={30}>
        {row => <Indented depth={row.depth}>{draw(row)}</Indented>}
      </WindowedList>
    </>
  )
}

function History({ sessionId, close }: { sessionId: string; close(): void }) {
  const { data, error } = useQuery<Items<HistoryItem>>('history/list', { sessionId }, NEWS)
  return (
    <Dialog title={t('history')} size="medium" onClose={close}>
      <NewCheckpoint sessionId={sessionId} />
      {error && <Banner tone="error">{error}</Banner>}
      {data?.items.length ? (
        <Entries sessionId={sessionId} items={data.items} />
      ) : (
        !error && <div className="tb-empty">{data ? t('noHistory') : common('loading')}</div>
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
