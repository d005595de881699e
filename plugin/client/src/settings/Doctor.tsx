import { Button, writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import { Banner, Icon, lacks, noticeText, toast, useStatus, useStore } from '../frame'
import { Job, Waiting } from './parts'
import { t } from './strings'
import type { Report } from './wire'

export function Doctor() {
  // Not a query: it reads every store, which is too much for each reconnect.
  const [job] = useState(() => new Job<Report>('doctor/run', () => ({ pageLacks: [...lacks.values()] })))
  const { running, answer, error } = useStore(job)
  const problems = useStatus()?.problems ?? []
  useEffect(() => void job.start(), [])

  async function copy() {
    const copied = await writeClipboard(answer?.text ?? '')
    toast(t(copied ? 'copied' : 'notCopied'), { tone: copied ? 'success' : 'warning' })
  }

  const count = answer?.checks.filter(check => check.state !== 'ok').length
  return (
    <>
      <div className="tb-settings-line">
        <span className="tb-grow" role="status">
          {count !== undefined && (count > 0 ? t('findings', { count }) : t('allWell'))}
        </span>
        <Button variant="outline" size="sm" disabled={running} onClick={job.start}>
          {t('checkAgain')}
        </Button>
        <Button variant="outline" size="sm" disabled={!answer} onClick={copy}>
          {t('copy')}
        </Button>
      </div>
      {error && (
        <Banner tone="error">
          {[...new Set([error, ...problems.map(noticeText), t('useCommand')])].map(text => (
            <span key={text}>{text}</span>
          ))}
        </Banner>
      )}
      {running && <Waiting>{t('checking')}</Waiting>}
      {answer && (
        <>
          <ul className="tb-settings-card">
            {answer.checks.map((check, index) => (
              <li key={index} className="tb-settings-check" data-state={check.state}>
                <span role="img" aria-label={t(`${check.state}State`)}>
                  <Icon name={check.state === 'ok' ? 'Check' : 'Warning'} />
                </span>
                <span>{t(`${check.name}Check`)}</span>
                <div>
                  {noticeText(check.detail)}
                  {check.advice && <small>{noticeText(check.advice)}</small>}
                </div>
              </li>
            ))}
          </ul>
          <small>{t('safeToShare')}</small>
        </>
      )}
    </>
  )
}
