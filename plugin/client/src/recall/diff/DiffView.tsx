/** Draws the rows of a diff, in a plan and in History. */

import type { CSSProperties, ReactNode } from 'react'
import { common, Spinner } from '../../frame'
import { t } from '../strings'
import type { Diff } from '../wire'
import type { DiffRow } from './rows'

/** A minified file is one line of megabytes. */
const LONGEST_LINE = 2000

export function Indented({ depth, children }: { depth: number; children: ReactNode }) {
  return <div style={{ '--tb-depth': Math.min(depth, 6) } as CSSProperties}>{children}</div>
}

export function LineCounts({ diff }: { diff?: Diff }) {
  if (diff?.kind !== 'text') return null
  return (
    <span className="tb-line-counts">
      <span data-action="restore">+{diff.added}</span> <span data-action="delete">−{diff.removed}</span>
    </span>
  )
}

export function DiffView({ row, chosen = true }: { row: DiffRow; chosen?: boolean }) {
  switch (row.type) {
    case 'summary':
      return (
        <div className="tb-diff tb-diff-summary">
          {row.text === undefined && <Spinner />}
          {row.text ?? common('loading')}
        </div>
      )
    case 'hunk':
      return <div className="tb-diff tb-diff-head">{t('hunk', { line: row.line })}</div>
    case 'line':
      return (
        <div className="tb-diff tb-diff-line" data-sign={row.sign} data-chosen={chosen}>
          <span aria-hidden>{row.number}</span>
          <span>{row.sign.replace('-', '−')}</span>
          <code>{row.text.length > LONGEST_LINE ? `${row.text.slice(0, LONGEST_LINE)}…` : row.text}</code>
        </div>
      )
  }
}
