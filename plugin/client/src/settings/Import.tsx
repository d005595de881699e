import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { Banner, call, common, noticeText, refetch, toastError, useQuery, useStore } from '../frame'
import { Bar, Job, useProgress } from './parts'
import { t } from './strings'
import type { Importable, Imported } from './wire'

const MOST_SKIPPED_SHOWN = 200

let importing: Job<Imported> | undefined

/** Offered on every view until it is answered, and after that only where `always` is set. */
export function Import({ always }: { always: boolean }) {
  const { data } = useQuery<Importable>('import/scan')
  const job = (importing ??= new Job<Imported>('import/run'))
  const { running, answer, error } = useStore(job)
  const button = (label: string, onClick: () => void, variant: 'primary' | 'outline' = 'outline') => (
    <Button variant={variant} size="sm" onClick={onClick}>
      {label}
    </Button>
  )
  if (running) return <Importing />
  if (error || answer) {
    return (
      <Banner tone={error ? 'error' : answer?.skipped.length ? 'warning' : 'info'} action={button(common('dismiss'), job.forget)}>
        {answer ? <Outcome imported={answer} /> : error}
      </Banner>
    )
  }
  if (!data?.sources.length || !(data.offered || always)) return null
  const sources = data.sources.join(t('and'))
  const actions = (
    <>
      {data.offered && button(t('notNow'), () => call('import/dismiss').then(refetch, toastError))}
      {button(t('import'), job.start, data.offered ? 'primary' : 'outline')}
    </>
  )
  return (
    <Banner tone="info" action={actions}>
      {t(data.offered ? 'offer' : 'importAgain', { sources })}
    </Banner>
  )
}

function Importing() {
  const latest = useProgress('import', 'clean-up')
  const progress = latest?.task === 'import' ? latest : undefined
  const label = progress ? t('importingCount', { done: progress.done, total: progress.total }) : t(latest ? 'packing' : 'importing')
  return (
    <Banner tone="info">
      {label}
      <Bar label={t('importing')} value={progress && progress.done / progress.total} />
    </Banner>
  )
}

function Outcome({ imported: { checkpoints, sessions, known, skipped } }: { imported: Imported }) {
  return (
    <>
      <span role="status">
        {t('imported', { checkpoints: t('checkpoints', { count: checkpoints }), sessions: t('deletedSessions', { count: sessions }) })}{' '}
        {known > 0 && t('known', { count: known })}
      </span>
      {skipped.length > 0 && (
        <details>
          <summary>{t('skipped', { count: skipped.length })}</summary>
          <div className="tb-settings-skipped">
            {skipped.slice(0, MOST_SKIPPED_SHOWN).map(({ item, reason }, index) => (
              <div key={index}>
                <code>{item}</code> · {noticeText(reason)}
              </div>
            ))}
            {skipped.length > MOST_SKIPPED_SHOWN && t('moreSkipped')}
          </div>
        </details>
      )}
    </>
  )
}
