/** Lists that are edited as text, one entry a line. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useId, useState } from 'react'
import { call, common, errorText, refetch, toast } from '../frame'
import { t } from './strings'
import type { SettingsAnswer } from './wire'

type ListField = 'baseExcludes' | 'rebuildableFolders'

export function ListSetting({ field, rows, answer }: { field: ListField; rows: number; answer: SettingsAnswer }) {
  const overridden = answer.overridden.includes(field)
  const [saved, usual] = [answer.values, answer.defaults].map(values => (values[field] as string[]).join('\n'))
  return (
    <Patterns
      name={field}
      rows={rows}
      saved={saved}
      usual={usual}
      tag={overridden ? t('overridden') : undefined}
      disabled={overridden || answer.broken !== null}
      save={text => call('settings/update', { changes: { [field]: text.split('\n').filter(line => line.trim()) } })}
    />
  )
}

interface Props {
  name: 'excludes' | ListField
  rows: number
  saved: string
  /** What Reset puts in the editor. */
  usual?: string
  tag?: string
  disabled: boolean
  save(text: string, previous: string): Promise<unknown>
}

/** Saved by a button: half a pattern, such as `*`, would leave everything out of the next checkpoint. */
export function Patterns({ name, rows, saved, usual, tag, disabled, save }: Props) {
  const id = useId()
  const [draft, setDraft] = useState<{ text: string; previous: string; sent?: boolean }>()
  const [refusal, setRefusal] = useState<string>()
  useEffect(() => setDraft(now => (now?.sent ? undefined : now)), [saved])

  async function submit() {
    if (!draft) return
    setRefusal(undefined)
    setDraft({ ...draft, sent: true })
    try {
      await save(draft.text, draft.previous)
      toast(t('saved'))
    } catch (failure) {
      setDraft(draft)
      setRefusal(errorText(failure))
    }
    refetch()
  }

  const edit = (text: string) => setDraft({ text, previous: draft && !draft.sent ? draft.previous : saved })

  function discard() {
    setDraft(undefined)
    setRefusal(undefined)
  }

  return (
    <div className="tb-settings-patterns">
      <div className="tb-settings-line">
        <label htmlFor={id} title={name === 'excludes' ? undefined : name}>
          {t(name)}
        </label>
        {tag && <span className="tb-tag">{tag}</span>}
        {!disabled && usual !== undefined && usual !== (draft?.text ?? saved) && (
          <button type="button" className="tb-link" aria-label={t('resetOne', { name: t(name) })} onClick={() => edit(usual)}>
            {t('reset')}
          </button>
        )}
      </div>
      <small>{t(`${name}Hint`)}</small>
      <textarea
        id={id}
        rows={rows}
        spellCheck={false}
        disabled={disabled}
        placeholder={name === 'excludes' ? '*.log\n/data/' : undefined}
        value={draft?.text ?? saved}
        onChange={({ target }) => edit(target.value)}
      />
      {refusal && <small role="alert">{refusal}</small>}
      {draft && !draft.sent && draft.text !== saved && (
        <div className="tb-settings-line">
          <span className="tb-grow" />
          <Button variant="outline" size="sm" onClick={discard}>
            {common('cancel')}
          </Button>
          <Button variant="primary" size="sm" onClick={submit}>
            {t('save')}
          </Button>
        </div>
      )}
    </div>
  )
}
