import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useId, useState } from 'react'
import { Banner, call, common, errorText, noticeText, refetch, toast } from '../frame'
import { useSettings, Waiting } from './parts'
import { t } from './strings'

export function Excludes() {
  const { data, error } = useSettings()
  if (!data) return <Waiting error={error} />
  const overridden = data.overridden.includes('baseExcludes')
  const saveBase = (text: string) => call('settings/update', { changes: { baseExcludes: text.split('\n').filter(line => line.trim()) } })
  return (
    <>
      <small>{t('excludesIntro')}</small>
      {data.excludesBroken && <Banner tone="error">{noticeText(data.excludesBroken)}</Banner>}
      <Patterns
        name="excludes"
        rows={9}
        saved={data.excludes}
        disabled={data.excludesBroken !== null}
        save={(text, previous) => call('excludes/write', { text, previous })}
      />
      <Patterns
        name="baseExcludes"
        rows={3}
        saved={(data.values.baseExcludes as string[]).join('\n')}
        tag={overridden ? t('overridden') : undefined}
        disabled={overridden || data.broken !== null}
        save={saveBase}
      />
    </>
  )
}

interface Props {
  name: 'excludes' | 'baseExcludes'
  rows: number
  saved: string
  tag?: string
  disabled: boolean
  save(text: string, previous: string): Promise<unknown>
}

/** Saved by a button: half a pattern, such as `*`, would leave everything out of the next checkpoint. */
function Patterns({ name, rows, saved, tag, disabled, save }: Props) {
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

  function discard() {
    setDraft(undefined)
    setRefusal(undefined)
  }

  return (
    <div className="tb-settings-patterns">
      <div className="tb-settings-line">
        <label htmlFor={id}>{t(name)}</label>
        {tag && <span className="tb-tag">{tag}</span>}
      </div>
      <small>{t(`${name}Hint`)}</small>
      <textarea
        id={id}
        rows={rows}
        spellCheck={false}
        disabled={disabled}
        placeholder={name === 'excludes' ? '*.log\n/data/' : undefined}
        value={draft?.text ?? saved}
        onChange={({ target }) => setDraft({ text: target.value, previous: draft && !draft.sent ? draft.previous : saved })}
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
