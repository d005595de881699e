/** The host has no arrow that turns back, and its clock stands for scheduled tasks. */

import { iconStroke } from '../frame'

function Drawn({ path }: { path: string }) {
  return (
    <svg width={16} height={16} viewBox="0 0 16 16" fill="none" stroke="currentColor" strokeWidth={iconStroke} aria-hidden>
      <path d={path} strokeLinecap="round" strokeLinejoin="round" />
    </svg>
  )
}

export const RecallIcon = () => <Drawn path="M5.5 2 2 5.5 5.5 9M2 5.5h8a4.25 4.25 0 0 1 0 8.5H5" />
export const HistoryIcon = () => <Drawn path="M1.8 9A6.3 6.3 0 1 0 2.3 5.3M1.8 2v3.5h3.5M8 4.8V8.2l2.3 1.4" />
