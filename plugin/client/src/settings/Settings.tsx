import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { type KeyboardEvent, useEffect, useId, useRef, useState } from 'react'
import { Banner, call, errorText, noticeText, refetch, showDialog } from '../frame'
import { type Field, GROUPS, toNumber, toText, UNITS } from './fields'
import { LossesDialog } from './LossesDialog'
import { useSettings, Waiting } from './parts'
import { ListSetting } from './Patterns'
import { t } from './strings'
import type { Losses, SettingsAnswer, Value } from './wire'

export function Settings() {
  const { data, error } = useSettings()
  if (!data) return <Waiting error={error} />
  return (
    <>
      {data.broken && (
        <Banner tone="error">
          <span>{noticeText(data.broken)}</span>
          <span>{t('settingsBroken')}</span>
        </Banner>
      )}
      {(Object.keys(GROUPS) as (keyof typeof GROUPS)[]).map(group => (
        <div key={group} role="group" aria-label={t(group)}>
          <h3>{t(group)}</h3>
          {group === 'limitsGroup' && <small>{t('limitsHint')}</small>}
          {group === 'ignoredGroup' && <small>{t('ignoredHint')}</small>}
          {GROUPS[group].map(field => (
            <Setting key={field} field={field} answer={data} />
          ))}
          {group === 'ignoredGroup' && <ListSetting field="rebuildableFolders" rows={4} answer={data} />}
        </div>
      ))}
    </>
  )
}

function Setting({ field, answer }: { field: Field; answer: SettingsAnswer }) {
  const id = useId()
  const value = answer.values[field]
  const [unit, scale = 1] = UNITS[field] ?? []
  const [typed, setTyped] = useState<string>()
  const [refusal, setRefusal] = useState<string>()
  const saving = useRef(false)
  useEffect(() => setTyped(undefined), [value])
  const overridden = answer.overridden.includes(field)
  const disabled = overridden || answer.broken !== null

  async function save(next: Value) {
    const request = { changes: { [field]: next } }
    const update = () => call('settings/update', request)
    setRefusal(undefined)
    saving.current = true
    try {
      const losses = await call<Losses>('settings/preview', request)
      await (losses.deletes ? ask(losses, next as number, update) : update())
    } catch (failure) {
      setRefusal(errorText(failure))
      setTyped(undefined)
    }
    saving.current = false
    refetch()
  }

  async function ask(losses: Losses, next: number, update: () => Promise<unknown>) {
    const shown = `${toText(next, scale)} ${unit ? t(unit) : ''}`.trim()
    await new Promise<void>(closed =>
      showDialog(close => <LossesDialog name={t(field)} value={shown} losses={losses} save={update} close={() => closed(close())} />),
    )
    setTyped(undefined)
  }

  function commit() {
    // The dialog that Enter opens takes the focus, which would ask a second time.
    if (typed === undefined || saving.current) return
    const next = typeof value === 'number' ? toNumber(typed, scale) : typed.trim()
    if (next === value) setTyped(undefined)
    else void save(next)
  }

  const onKeyDown = ({ key, nativeEvent }: KeyboardEvent) => key === 'Enter' && !nativeEvent.isComposing && commit()
  const shared = { id, disabled, 'aria-describedby': `${id}-hint` }
  return (
    <div className="tb-settings-row" data-wide={typeof value === 'string'}>
      <div className="tb-grow">
        <div className="tb-settings-line">
          <label htmlFor={id} title={field}>
            {t(field)}
          </label>
          {overridden && <span className="tb-tag">{t('overridden')}</span>}
          {!disabled && value !== answer.defaults[field] && (
            <button type="button" className="tb-link" aria-label={t('resetOne', { name: t(field) })} onClick={() => save(answer.defaults[field])}>
              {t('reset')}
            </button>
          )}
        </div>
        <small id={`${id}-hint`}>{t(`${field}Hint`)}</small>
        {refusal && <small role="alert">{refusal}</small>}
      </div>
      {typeof value === 'boolean' ? (
        <button {...shared} type="button" role="switch" className="tb-settings-switch" aria-checked={value} onClick={() => save(!value)} />
      ) : (
        <div className="tb-settings-input">
          <Input
            {...shared}
            inputMode={typeof value === 'number' ? 'decimal' : 'text'}
            spellCheck={false}
            placeholder={typeof value === 'string' ? t('stateFolder') : undefined}
            aria-invalid={refusal !== undefined}
            value={typed ?? (typeof value === 'number' ? toText(value, scale) : value)}
            onChange={event => setTyped(event.target.value)}
            onBlur={commit}
            onKeyDown={onKeyDown}
          />
          {unit && <span>{t(unit)}</span>}
        </div>
      )}
    </div>
  )
}
