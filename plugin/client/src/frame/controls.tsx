/** Small controls that not every host has, drawn in its look. */

import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ButtonHTMLAttributes, type ReactNode, useId } from 'react'
import { Icon } from '../host/versions'

export const Spinner = () => <span className="tb-spinner" aria-hidden />

export function IconButton({ label, ...button }: { label: string } & ButtonHTMLAttributes<HTMLButtonElement>) {
  return (
    <Tooltip label={label} side="bottom">
      <button type="button" className="tb-icon-button" aria-label={label} {...button} />
    </Tooltip>
  )
}

interface CheckboxProps {
  checked: boolean | 'mixed'
  onChange(checked: boolean): void
  /** The accessible name, if there are no children to give one. */
  label?: string
  disabled?: boolean
  children?: ReactNode
}

export function Checkbox({ checked, onChange, label, disabled, children }: CheckboxProps) {
  return (
    <label className="tb-checkbox">
      <input
        type="checkbox"
        ref={input => void (input && (input.indeterminate = checked === 'mixed'))}
        checked={checked === true}
        disabled={disabled}
        aria-label={label}
        onChange={event => onChange(event.target.checked)}
      />
      {children && <span>{children}</span>}
    </label>
  )
}

interface SegmentedProps<Value> {
  label: string
  value: Value
  options: { value: Value; label: string; disabled?: boolean }[]
  onChange(value: NoInfer<Value>): void
}

export function Segmented<Value extends string>({ label, value, options, onChange }: SegmentedProps<Value>) {
  const name = useId()
  return (
    <div className="tb-segmented" role="radiogroup" aria-label={label}>
      {options.map(option => (
        <label key={option.value}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            disabled={option.disabled}
            onChange={() => onChange(option.value)}
          />
          {option.label}
        </label>
      ))}
    </div>
  )
}

export function Banner({ tone, action, children }: { tone: 'info' | 'warning' | 'error'; action?: ReactNode; children: ReactNode }) {
  return (
    <div className="tb-banner" data-tone={tone} role={tone === 'error' ? 'alert' : 'note'}>
      {tone !== 'info' && <Icon name="Warning" />}
      <div className="tb-banner-text">{children}</div>
      {action}
    </div>
  )
}
