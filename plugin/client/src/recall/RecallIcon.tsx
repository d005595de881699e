import { iconStroke } from '../frame'

/** The host has no arrow of this kind. */
export function RecallIcon() {
  return (
    <svg width={16} height={16} viewBox="0 0 16 16" fill="none" stroke="currentColor" strokeWidth={iconStroke} aria-hidden>
      <path d="M5.5 2 2 5.5 5.5 9M2 5.5h8a4.25 4.25 0 0 1 0 8.5H5" strokeLinecap="round" strokeLinejoin="round" />
    </svg>
  )
}
