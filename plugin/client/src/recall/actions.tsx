/** What the person can set off, and what the page does once the server has done it. */

import { call, closeDialogs, common, errorCode, type Notice, noticeText, openSession, refetch, showDialog, toast } from '../frame'
import { leaving, moveTo } from './drafts'
import { LATEST, markAsOwn } from './otherPages'
import { PlanDialog } from './plan/PlanDialog'
import type { Question } from './plan/usePlan'
import { t } from './strings'
import type { Outcome, Switched, Versions } from './wire'

function warn(warnings: Notice[]): void {
  for (const warning of warnings) toast(noticeText(warning), { tone: 'warning', sticky: true })
}

async function perform(sessionId: string, op: string, request: object): Promise<Outcome> {
  const [outcome, typed] = await leaving(sessionId, () => markAsOwn(call<Outcome>(op, request)))
  closeDialogs()
  if (outcome.sessionId !== sessionId) await moveTo(outcome.sessionId, typed, outcome.draft)
  refetch()
  warn(outcome.warnings)
  return outcome
}

function report(headline: string, { changed }: Outcome, action?: { label: string; run(): unknown }): void {
  const text = `${headline} ${changed > 0 ? t('wentBack', { count: changed }) : ''}`.trim()
  toast(text || t('nothingChanged'), { key: LATEST, action })
}

async function undo({ sessionId, operationId }: Outcome): Promise<void> {
  const endProgress = toast(t('applying'), { key: LATEST, tone: 'progress', sticky: true })
  try {
    report(t('undone'), await perform(sessionId, 'recall/undo', { operationId }))
  } catch (failure) {
    endProgress()
    const code = errorCode(failure)
    if (code !== 'stale' && code !== 'busy') throw failure
    ask({ purpose: 'undo', sessionId, target: { operationId }, stale: code === 'stale' })
  }
}

/** Shows the plan, and applies it if the person confirms. */
export function ask(question: Question, onApplied?: () => void): void {
  async function apply(planId: string, acknowledged: boolean) {
    const outcome = await perform(question.sessionId, 'recall/apply', { planId, acknowledged })
    onApplied?.()
    if (question.purpose === 'undo') return report(t('undone'), outcome)
    const forked = outcome.sessionId !== question.sessionId
    const headline = forked ? t(question.purpose === 'edit' ? 'replaced' : 'recalled') : ''
    report(headline, outcome, { label: common('undo'), run: () => undo(outcome) })
  }
  showDialog(close => <PlanDialog question={question} apply={apply} close={close} />)
}

export async function switchVersion(sessionId: string, { sessionIds }: Versions, index: number): Promise<void> {
  const [shown, typed] = await leaving(sessionId, () => call<Switched>('versions/switch', { sessionId, toSessionId: sessionIds[index] }))
  closeDialogs()
  await moveTo(shown.sessionId, typed, null)
  refetch()
  warn(shown.warnings)
  offerFiles(shown, t('switched', { number: index + 1, count: sessionIds.length }))
}

export async function showArchived(sessionId: string): Promise<void> {
  const shown = await call<Switched>('versions/show', { sessionId })
  await openSession(sessionId)
  refetch()
  offerFiles(shown, t('unarchived'))
}

function offerFiles({ sessionId, checkpointId }: Switched, text: string): void {
  const bring = checkpointId && (() => ask({ purpose: 'version', sessionId, target: { checkpointId } }))
  toast(text, { key: LATEST, action: bring ? { label: t('bringFiles'), run: bring } : undefined })
}
