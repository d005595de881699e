/** The answers of docs/api.md. */

import type { Notice } from '../frame'

export type Scope = 'both' | 'files' | 'conversation'
export type Target = { messageId: string } | { stepId: string } | { checkpointId: string } | { operationId: string }

export type By = 'agent' | 'other-session' | 'outside' | 'job' | 'mixed' | 'unknown'

export interface Change {
  path: string
  action: 'modify' | 'restore' | 'delete'
  by: By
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
    | 'elsewhere'
    | 'outside'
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
    | 'changed-often'
  pickable: boolean
  by: By | null
  /** What has become of it since the checkpoint. */
  since: 'same' | 'changed' | 'deleted' | 'added' | 'unknown'
  rebuildable: boolean
  /** Unchanged, or a cache: nobody needs to be shown it. */
  routine: boolean
}

export interface RepositoryChange {
  /** `.`, or the folder of a nested repository. */
  path: string
  what: 'repository' | 'worktree' | 'head' | 'branch' | 'tag' | 'stash' | 'index' | 'operation'
  by: By
  /** If it is, a `reason` means that it is kept as somebody else's. */
  possible: boolean
  /** Why it stays even if git goes back. */
  reason: Notice | null
  /** It goes back in this plan. */
  chosen: boolean
  summary: Notice
  /** Their subjects. */
  commits: string[]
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
  /** Jobs that go on running. */
  leftRunning: Blocker[]
  keepOthers: boolean
  /** How many paths and changes in git `keepOthers` makes a difference to. */
  others: number
  outdates: boolean
  /** Why only the conversation can go back. */
  noCheckpoint: Notice | null
  repository: RepositoryChange[]
  withRepository: boolean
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
  /** What was put back in git. */
  repository: Notice[]
  draft: Draft | null
  warnings: Notice[]
}

/** The events after which another version may be on show. */
export const MOVES = ['recall.completed', 'version.switched']

export interface Moved {
  sessionId: string
  shownSessionId: string
}

export interface Checkpoint {
  messageId: string | null
  state: 'pending' | 'ready' | 'failed'
  reason: Notice | null
}

export interface PastChange {
  path: string
  action: 'added' | 'modified' | 'deleted'
}

export interface Step {
  id: string
  messageId: string
  number: number
  tools: string[]
  summary: string
  state: Checkpoint['state']
  reason: Notice | null
  /** The nearest earlier step of that message that has a checkpoint. */
  fallbackId: string | null
  changed: number
  changes: PastChange[]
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
  withRepository: boolean
  changed: number
  changes: PastChange[]
  steps: number
  stepId: string | null
}

export interface Versions {
  messageId: string | null
  current: number
  sessionIds: string[]
}

export interface Switched {
  sessionId: string
  warnings: Notice[]
}

export interface Items<Item> {
  items: Item[]
}
