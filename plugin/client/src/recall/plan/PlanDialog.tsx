/** Shows a plan and asks. The plain case is one glance and Enter; the rest appears when it matters. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useId, useRef, useState } from 'react'
import { Banner, Checkbox, common, Dialog, errorCode, errorText, noticeText, Segmented, toastError, useEvent } from '../../frame'
import { t } from '../strings'
import type { Completed, Plan, Scope } from '../wire'
import { Blockers } from './Blockers'
import { Files } from './Files'
import { Progress } from './Progress'
import { type Question, usePlan } from './usePlan'

interface Props {
  question: Question
  apply(planId: string, acknowledged: boolean): Promise<void>
  close(): void
}

const SCOPES: Record<Question['purpose'], Scope[]> = {
  message: ['both', 'files', 'conversation'],
  edit: ['both', 'conversation'],
  checkpoint: [],
  version: [],
  undo: [],
}

function effect({ purpose }: Question, { scope, changes }: Plan): string | false {
  if (changes.length === 0) return scope !== 'files' && t('effect.conversation')
  if (purpose === 'version') return t('effect.version')
  return t(purpose === 'undo' && scope === 'both' ? 'effect.undo' : `effect.${scope}`)
}

export function PlanDialog({ question, apply, close }: Props) {
  const { purpose, sessionId, text } = question
  const state = usePlan(question)
  const { whole, plan, scope, others, waiting } = state
  const noCheckpoint = whole?.noCheckpoint
  const [applying, setApplying] = useState(false)
  const [acknowledged, setAcknowledged] = useState(false)
  const [renewed, setRenewed] = useState<'stale' | 'expired' | undefined>(question.stale ? 'stale' : undefined)
  const [refusal, setRefusal] = useState<string>()
  const confirmId = useId()
  const open = useRef(true)
  useEffect(() => () => void (open.current = false), [])
  // Another tab has moved the conversation on, so this plan would fork one that has been left.
  useEvent<Completed>('recall.completed', event => {
    if (!applying && event.sessionId === sessionId && event.shownSessionId !== sessionId) close()
  })

  const { warnings = [], blockers = [] } = plan ?? whole ?? {}
  const replaced = warnings.find(({ code }) => code === 'workspace-replaced')
  const idle = plan?.scope === 'files' && plan.changes.length === 0
  const confirmable = plan !== undefined && !idle && !applying && (!replaced || acknowledged)
  const outcome = whole && effect(question, plan ?? whole)
  const asksAboutOthers = others.length > 0 && scope !== 'conversation' && purpose !== 'undo' && purpose !== 'version'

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
      await apply(plan.planId, acknowledged)
    } catch (failure) {
      if (!open.current) return toastError(failure)
      const code = errorCode(failure)
      if (code === 'stale') setRenewed('stale')
      else if (code === 'not-found') setRenewed('expired')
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

  const footer = (
    <>
      <span className="tb-plan-status tb-grow" role="status">
        {applying || waiting ? (
          <Progress key={String(applying)} sessionId={sessionId} label={t(applying ? 'applying' : 'planning')} />
        ) : (
          plan && !idle && purpose !== 'undo' && t('undoable')
        )}
      </span>
      <Button variant="outline" onClick={close}>
        {common(applying ? 'close' : 'cancel')}
      </Button>
      <Button id={confirmId} variant="primary" disabled={!confirmable} onClick={confirm}>
        {purpose === 'undo' ? common('undo') : t('recall')}
      </Button>
    </>
  )

  return (
    <Dialog title={t(`title.${purpose}`)} size="medium" onClose={close} onEnter={confirm} footer={footer}>
      <span className="tb-plan-focus" tabIndex={-1} data-modal-autofocus />
      <fieldset className="tb-plan" disabled={applying} aria-busy={waiting}>
        {text && <blockquote title={text.slice(0, 1000)}>{text.slice(0, 400)}</blockquote>}
        {SCOPES[purpose].length > 0 && (
          <Segmented
            label={t('scope')}
            value={scope}
            onChange={state.setScope}
            options={SCOPES[purpose].map(value => ({
              value,
              label: t(`scope.${value}`),
              disabled: !!noCheckpoint && value !== 'conversation',
            }))}
          />
        )}
        {noCheckpoint && <Banner tone="info">{noticeText(noCheckpoint)}</Banner>}
        {(renewed || state.outdated) && !state.error && <Banner tone="warning">{t(renewed ?? 'stale')}</Banner>}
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
          .filter(({ code }) => code !== 'busy' || blockers.length === 0)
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
        {asksAboutOthers && (
          <Banner tone="warning">
            {t(others.some(({ by }) => by === 'unknown') ? 'othersUnsure' : 'others', { count: others.length })}{' '}
            {t('othersGoToo')}
            <Checkbox checked={state.keepOthers} onChange={state.setKeepOthers}>
              {t('keepOthers')}
            </Checkbox>
          </Banner>
        )}
        {outcome && <p className="tb-plan-effect">{outcome}</p>}
        {whole && whole.scope !== 'conversation' && (
          <Files whole={whole} plan={plan} selection={state.selection} select={state.select} attributed={asksAboutOthers} />
        )}
      </fieldset>
    </Dialog>
  )
}
