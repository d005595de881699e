/** Shows a plan and asks. The plain case is one glance and Enter; the rest appears when it matters. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useId, useRef, useState } from 'react'
import { Banner, Checkbox, common, Dialog, errorCode, errorText, noticeText, Segmented, toastError, useEvent } from '../../frame'
import { type Question, toolsOf } from '../question'
import { t } from '../strings'
import type { Moved, Plan } from '../wire'
import { Blockers } from './Blockers'
import { Files } from './Files'
import { BranchChange, Git, gitGoesBack, gitVerdict, isBranchChange } from './Git'
import { isAboutPackages, isLasting, isLoss, Lasting } from './Lasting'
import { Others, overlapText } from './Others'
import { Progress } from './Progress'
import { type Reach, usePlan } from './usePlan'

interface Props {
  question: Question
  /** `overlap` is what to say afterwards of files that could not go back. */
  apply(planId: string, acknowledged: boolean, overlap: string): Promise<void>
  /** From a step that has no checkpoint. */
  goFurtherBack(): Promise<void>
  close(): void
}

const REACHES: Record<Question['purpose'], Reach[]> = {
  message: ['both', 'files', 'conversation', 'only'],
  step: ['both', 'files', 'conversation', 'only'],
  edit: ['both', 'conversation'],
  checkpoint: [],
  version: [],
  undo: [],
}

function effect({ purpose }: Question, reach: Reach, plan: Plan): string | false {
  const { scope, changes } = plan
  if (changes.length === 0 && gitGoesBack(plan)) return t(scope === 'files' ? 'effect.git' : 'effect.conversationAndGit')
  if (changes.length === 0) return scope !== 'files' && t('effect.conversation')
  if (reach === 'only') return t('effect.only')
  if (purpose === 'version') return t('effect.version')
  if (scope === 'both' && (purpose === 'undo' || purpose === 'step')) return t(`effect.${purpose}`)
  return t(`effect.${scope}`)
}

function title({ purpose, step }: Question, reach: Reach): string {
  if (reach === 'only') return step ? t('title.onlyStep', { number: step.number }) : t('title.onlyMessage')
  return t(`title.${purpose}`, { number: step?.number ?? 0 })
}

function confirmLabel({ purpose }: Question, jobs: number): string {
  if (jobs > 0) return t(purpose === 'undo' ? 'undoBesideJobs' : 'recallBesideJobs', { count: jobs })
  return purpose === 'undo' ? common('undo') : t('recall')
}

export function PlanDialog({ question, apply, goFurtherBack, close }: Props) {
  const { purpose, sessionId, step } = question
  const text = step ? [toolsOf(step), step.summary].filter(Boolean).join(' · ') : question.text
  const state = usePlan(question)
  const { whole, plan, shown, reach, waiting } = state
  const noCheckpoint = whole?.noCheckpoint
  const [applying, setApplying] = useState(false)
  const [acknowledged, setAcknowledged] = useState(false)
  // Why this is not the plan that was confirmed.
  const [renewed, setRenewed] = useState(question.stale ? t('undoHasMore') : undefined)
  const [refusal, setRefusal] = useState<string>()
  const [leaving, setLeaving] = useState(false)
  const confirmId = useId()
  const open = useRef(true)
  useEffect(() => () => void (open.current = false), [])
  // Another tab has moved the conversation on, so this plan would fork one that has been left.
  function onMoved(event: Moved) {
    if (!applying && event.sessionId === sessionId && event.shownSessionId !== sessionId) close()
  }
  useEvent('recall.completed', onMoved)
  useEvent('version.switched', onMoved)

  const { warnings = [], blockers = [], leftRunning = [] } = plan ?? whole ?? {}
  const replaced = warnings.find(({ code }) => code === 'workspace-replaced')
  const branchChange = warnings.find(isBranchChange)
  // The list of jobs says this, so that no job is named twice.
  const reportsBack = leftRunning.length > 0 && warnings.find(({ code }) => code === 'work-continues')
  const idle = plan?.scope === 'files' && plan.changes.length === 0 && !gitGoesBack(plan)
  const confirmable = plan !== undefined && !idle && !applying && (!replaced || acknowledged)
  const outcome = whole && effect(question, reach, plan ?? whole)
  const hasGit = shown !== undefined && shown.repository.length > 0
  const overlap = whole ? overlapText(question, whole) : ''

  // A disabled button cannot hold the focus, so it gets it here, unless the person has moved on.
  useEffect(() => {
    if (confirmable && document.activeElement?.matches('body, .tb-dialog, [data-modal-autofocus]')) {
      document.getElementById(confirmId)?.focus()
    }
  }, [confirmable])

  async function confirm() {
    if (!confirmable) return
    setApplying(true)
    setRenewed(undefined)
    setRefusal(undefined)
    try {
      await apply(plan.planId, acknowledged, overlap)
    } catch (failure) {
      if (!open.current) return toastError(failure)
      const code = errorCode(failure)
      if (code === 'stale') setRenewed(t('staleAtApply', { cause: errorText(failure) }))
      else if (code === 'not-found') setRenewed(t('expired'))
      else setRefusal(errorText(failure))
      setAcknowledged(false)
      setApplying(false)
      state.previewAgain()
    }
  }

  function previewAgain() {
    setRefusal(undefined)
    state.previewAgain()
  }

  function leave() {
    setLeaving(true)
    goFurtherBack().catch(failure => {
      setLeaving(false)
      setRefusal(errorText(failure))
    })
  }

  const further = step && (
    <Button variant="outline" size="sm" disabled={leaving} onClick={leave}>
      {t(step.fallbackId ? 'toEarlierStep' : 'toMessage')}
    </Button>
  )

  const footer = (
    <>
      <span className="tb-plan-status tb-grow" role="status">
        {applying || waiting ? (
          <Progress key={String(applying)} sessionId={sessionId} label={t(applying ? 'applying' : 'planning')} />
        ) : (
          plan && !idle && [gitVerdict(plan), purpose !== 'undo' && t('undoable')].filter(Boolean).join(' ')
        )}
      </span>
      <Button variant="outline" onClick={close}>
        {common(applying ? 'close' : 'cancel')}
      </Button>
      <Button id={confirmId} variant="primary" disabled={!confirmable} onClick={confirm}>
        {confirmLabel(question, leftRunning.length)}
      </Button>
    </>
  )

  return (
    <Dialog title={title(question, reach)} size="medium" onClose={close} onEnter={confirm} footer={footer}>
      <span className="tb-plan-focus" tabIndex={-1} data-modal-autofocus />
      <fieldset className="tb-plan" disabled={applying} aria-busy={waiting}>
        {whole && shown && <Lasting losses={whole.warnings.filter(isLoss)} packages={shown.warnings.filter(isAboutPackages)} />}
        {branchChange && <BranchChange warning={branchChange} />}
        {text && <blockquote title={text.slice(0, 1000)}>{text.slice(0, 400)}</blockquote>}
        {REACHES[purpose].length > 0 && (
          <Segmented
            label={t('scope')}
            value={reach}
            onChange={state.setReach}
            options={REACHES[purpose].map(value => ({
              value,
              label: t(`scope.${value}`),
              disabled: !!noCheckpoint && value !== 'conversation',
            }))}
          />
        )}
        {overlap && <Banner tone="error">{overlap}</Banner>}
        {whole && whole.others > 0 && reach !== 'only' && <Others whole={whole} keep={state.keepOthers} setKeep={state.setKeepOthers} />}
        {noCheckpoint && (
          <Banner tone="info" action={further}>
            {noticeText(noCheckpoint)}
          </Banner>
        )}
        {(renewed || state.outdated) && !state.error && <Banner tone="warning">{renewed ?? t(hasGit ? 'staleWithGit' : 'stale')}</Banner>}
        {refusal && <Banner tone="error">{refusal}</Banner>}
        {state.error && (
          <Banner
            tone="error"
            action={
              <button type="button" className="tb-link" onClick={previewAgain}>
                {common('retry')}
              </button>
            }
          >
            {state.error}
          </Banner>
        )}
        {blockers.length > 0 && <Blockers sessionId={sessionId} blockers={blockers} onChange={previewAgain} />}
        {warnings
          .filter(warning => !isLasting(warning) && warning !== reportsBack && warning !== branchChange)
          .filter(warning => warning.code !== 'busy' || blockers.length === 0)
          .map(warning => (
            <Banner key={warning.message} tone={warning === replaced ? 'error' : 'warning'}>
              {noticeText(warning)}
              {warning === replaced && (
                <Checkbox checked={acknowledged} onChange={setAcknowledged}>
                  {t('acknowledge')}
                </Checkbox>
              )}
            </Banner>
          ))}
        {leftRunning.length > 0 && (
          <Blockers leftRunning sessionId={sessionId} blockers={leftRunning} onChange={previewAgain}>
            {reportsBack && t('reportsBack')}
          </Blockers>
        )}
        {outcome && <p className="tb-plan-effect">{outcome}</p>}
        {whole && shown && whole.scope !== 'conversation' && (
          <Files whole={whole} plan={plan} shown={shown} selection={state.selection} select={state.select} />
        )}
        {hasGit && <Git changes={shown.repository} ticked={state.withRepository} setTicked={state.setWithRepository} />}
      </fieldset>
    </Dialog>
  )
}
