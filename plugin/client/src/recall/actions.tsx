/** What the person can set off, and what the page does once the server has done it. */

import { call, closeDialogs, common, errorCode, type Notice, noticeText, openSession, refetch, showDialog, toast } from '../frame'
import { leaving, moveTo } from './drafts'
import { LATEST, markAsOwn } from './otherPages'
import { carryOut, type Order } from './outcome'
import { StaysInGit, staysInGit } from './plan/Git'
import { isLasting, Sentences } from './plan/Lasting'
import { PlanDialog } from './plan/PlanDialog'
import { aboutStep, type Question } from './question'
import { t } from './strings'
import type { HistoryItem, Items, Outcome, Step, Switched, Versions } from './wire'

function warn(warnings: Notice[]): void {
  // The plan has told of work that goes on, and beside a server that is so at every recall.
  for (const warning of warnings) toast(noticeText(warning), { tone: 'warning', sticky: warning.code !== 'work-continues' })
}

async function perform(sessionId: string, order: Order): Promise<Outcome> {
  const [outcome, typed] = await leaving(sessionId, () => markAsOwn(sessionId, carryOut(order)))
  closeDialogs()
  if (outcome.sessionId !== sessionId) await moveTo(outcome.sessionId, typed, outcome.draft)
  refetch()
  warn(outcome.warnings.filter(warning => !isLasting(warning) && !staysInGit(warning)))
  return outcome
}

function report(headline: string, { changed, repository, warnings }: Outcome, overlap = '', action?: { label: string; run(): unknown }): void {
  const git = repository.length > 0 && t(headline || changed > 0 ? 'git.wentBackToo' : 'git.wentBack')
  const text = [headline, changed > 0 && t('wentBack', { count: changed }), git, overlap].filter(Boolean).join(' ')
  const lasting = warnings.filter(isLasting)
  const warns = overlap !== '' || lasting.length > 0
  const details = (
    <>
      <Sentences warnings={lasting} />
      <StaysInGit warnings={warnings.filter(staysInGit)} />
    </>
  )
  toast(text || t('noneWentBack'), { key: LATEST, action, details, tone: warns ? 'warning' : 'success', sticky: warns })
}

async function undo({ sessionId, operationId }: Outcome): Promise<void> {
  const endProgress = toast(t('applying'), { key: LATEST, tone: 'progress', sticky: true })
  try {
    report(t('undone'), await perform(sessionId, { undoes: operationId }))
  } catch (failure) {
    endProgress()
    const code = errorCode(failure)
    if (code !== 'stale' && code !== 'busy') throw failure
    ask({ purpose: 'undo', sessionId, target: { operationId }, stale: code === 'stale' })
  }
}

function forkHeadline({ purpose, step }: Question): string {
  return step ? t('steppedBack', { number: step.number }) : t(purpose === 'edit' ? 'replaced' : 'recalled')
}

/** The nearest earlier step that has a checkpoint, or else the message that the step answers. */
async function fallbackOf(sessionId: string, { messageId, fallbackId }: Step): Promise<Question> {
  const steps = fallbackId ? (await call<Items<Step>>('steps/list', { sessionId, messageId })).items : []
  const earlier = steps.find(({ id }) => id === fallbackId)
  if (earlier) return aboutStep(sessionId, earlier)
  const { items } = await call<Items<HistoryItem>>('history/list', { sessionId })
  const text = items.find(item => item.kind === 'message' && item.messageId === messageId)?.text
  return { purpose: 'message', sessionId, target: { messageId }, text }
}

/** Shows the plan, and applies it if the person confirms. */
export function ask(question: Question, onApplied?: () => void): void {
  const { sessionId, step } = question

  async function apply(planId: string, acknowledged: boolean, overlap: string) {
    const outcome = await perform(sessionId, { planId, acknowledged })
    onApplied?.()
    if (question.purpose === 'undo') return report(t('undone'), outcome, overlap)
    const headline = outcome.sessionId === sessionId ? '' : forkHeadline(question)
    report(headline, outcome, overlap, { label: common('undo'), run: () => undo(outcome) })
  }

  async function goFurtherBack() {
    const fallback = await fallbackOf(sessionId, step!)
    close()
    ask(fallback)
  }

  const close = showDialog(close => <PlanDialog question={question} apply={apply} goFurtherBack={goFurtherBack} close={close} />)
}

export async function switchVersion(sessionId: string, { sessionIds }: Versions, index: number): Promise<void> {
  const request = { sessionId, toSessionId: sessionIds[index] }
  const [shown, typed] = await leaving(sessionId, () => markAsOwn(sessionId, call<Switched>('versions/switch', request)))
  closeDialogs()
  await moveTo(shown.sessionId, typed, null)
  refetch()
  warn(shown.warnings)
  toast(t('switched', { number: index + 1, count: sessionIds.length }), { key: LATEST })
}

export async function showArchived(sessionId: string): Promise<void> {
  await call<Switched>('versions/show', { sessionId })
  await openSession(sessionId)
  refetch()
  toast(t('unarchived'), { key: LATEST })
}
