import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { type KeyboardEvent, useEffect, useId, useState } from 'react'
import { Banner, call, errorText, noticeText, refetch } from '../frame'
import { type Field, GROUPS, toNumber, toText, UNITS } from './fields'
import { useSettings, Waiting } from './parts'
import { t } from './strings'
import type { SettingsAnswer, Value } from './wire'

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
          {GROUPS[group].map(field => (
            <Setting key={field} field={field} answer={data} />
          ))}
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
  useEffect(() => setTyped(undefined), [value])
  const overridden = answer.overridden.includes(field)
  const disabled = overridden || answer.broken !== null

  async function save(next: Value) {
    setRefusal(undefined)
    try {
      await call('settings/update', { changes: { [field]: next } })
    } catch (failure) {
      setRefusal(errorText(failure))
      setTyped(undefined)
    }
    refetch()
  }

  function commit() {
    if (typed === undefined) return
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
