/** The answers of docs/api.md. */

import type { Notice } from '../frame'

export type Scope = 'both' | 'files' | 'conversation'
export type Target = { messageId: string } | { checkpointId: string } | { operationId: string }

export interface Change {
  path: string
  action: 'modify' | 'restore' | 'delete'
  by: 'agent' | 'other-session' | 'outside' | 'mixed' | 'unknown'
  kind: 'file' | 'link' | 'folder'
  merged: boolean
}

export interface Uncovered {
  path: string
  reason:
    | 'excluded'
    | 'repository'
    | 'too-large'
    | 'unreadable'
    | 'special'
    | 'unstable'
    | 'ignored-folder'
    | 'ignored-large'
    | 'ignored'
    | 'not-recorded'
    | 'in-the-way'
    | 'kept'
    | 'conflict'
    | 'incomplete'
    | 'in-use'
    | 'being-written'
    | 'moved'
    | 'mounted'
    | 'worktree'
    | 'over-limit'
    | 'changed-early'
  pickable: boolean
}

export interface Blocker {
  sessionId: string
  kind: 'turn' | 'subagent' | 'job' | 'process'
  label: string
  stoppable: boolean
}

export interface Plan {
  planId: string
  scope: Scope
  changes: Change[]
  uncovered: Uncovered[]
  warnings: Notice[]
  blockers: Blocker[]
  outdates: boolean
  /** Why only the conversation can go back. */
  noCheckpoint: Notice | null
}

export interface Hunk {
  id: string
  oldStart: number
  newStart: number
  lines: string[]
}

export interface Side {
  kind: Change['kind']
  mode: number
  bytes: number
  target: string | null
}

export interface Diff {
  kind: 'text' | 'binary' | 'large' | 'link' | 'mode' | 'folder'
  added: number
  removed: number
  hunks: Hunk[]
  before: Side | null
  after: Side | null
}

export interface Draft {
  sessionId: string
  text: string
  attachments: { id: string; name: string; mediaType: string }[]
}

export interface Outcome {
  operationId: string
  sessionId: string
  changed: number
  draft: Draft | null
  warnings: Notice[]
}

export interface Completed {
  operationId: string
  sessionId: string
  shownSessionId: string
}

export interface Checkpoint {
  messageId: string | null
  state: 'pending' | 'ready' | 'failed'
  reason: Notice | null
}

export interface HistoryItem {
  id: string
  kind: 'message' | 'named' | 'recall' | 'undo'
  time: number
  text: string
  messageId: string | null
  checkpointId: string | null
  operationId: string | null
  state: Checkpoint['state']
  undoable: boolean
  changed: number
  changes: { path: string; action: 'added' | 'modified' | 'deleted' }[]
}

export interface Versions {
  messageId: string | null
  current: number
  sessionIds: string[]
}

export interface Switched {
  sessionId: string
  checkpointId: string | null
  warnings: Notice[]
}

export interface Items<Item> {
  items: Item[]
}
