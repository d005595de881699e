/** The operations of docs/api.md. */

import type { Notice } from '../frame'

export type Value = boolean | number | string | string[]

export interface SettingsAnswer {
  values: Record<string, Value>
  defaults: Record<string, Value>
  overridden: string[]
  broken: Notice | null
  excludes: string
  excludesBroken: Notice | null
}

export interface StoreItem {
  id: string
  path: string
  bytes: number
  checkpoints: number
  folderMissing: boolean
  storeMissing: boolean
}

export interface Usage {
  bytes: number
  limit: number
  items: StoreItem[]
  damaged: { id: string; path: string; bytes: number }[]
}

export interface StoredCheckpoint {
  id: string
  kind: 'message' | 'named' | 'safety' | 'imported'
  time: number
  label: string | null
  position: number | null
}

export interface SessionItem {
  id: string | null
  title: string
  checkpoints: StoredCheckpoint[]
}

export interface Contents {
  sessions: SessionItem[]
  largest: { id: string; path: string; bytes: number; excluded: boolean }[]
}

export interface Cleaned {
  freed: number
  dropped: number
  failed: Notice[]
  warnings: Notice[]
}

export interface Check {
  name: 'plugin' | 'git' | 'host' | 'profile' | 'settings' | 'catalog' | 'stores' | 'space' | 'failures'
  state: 'ok' | 'warning' | 'problem'
  detail: Notice
  advice: Notice | null
}

export interface Report {
  checks: Check[]
  text: string
}

export interface Importable {
  sources: string[]
  offered: boolean
  excludes?: string[]
}

export interface Imported {
  checkpoints: number
  sessions: number
  known: number
  skipped: { item: string; reason: Notice }[]
}

export interface Progress {
  task: string
  workspace: string
  done: number
  total: number
}

export interface Losses {
  deletes: boolean
  workspaces: { path: string; checkpoints: number }[]
  sessions: string[]
  excessBytes: number
}

export interface HeldAnswer {
  version: string
  items: { path: string; checkpoints: number; files: number; paths: string[]; morePaths: number }[]
  failed: Notice[]
}

export type Treatment = 'cover' | 'never' | 'default'

export interface CoverageItem {
  id: string
  path: string
  isFolder: boolean
  /** Null if the person has covered it. */
  reason:
    | 'excluded'
    | 'too-large'
    | 'unreadable'
    | 'ignored-folder'
    | 'ignored-large'
    | 'not-recorded'
    | 'rebuildable'
    | 'build-output'
    | 'mounted'
    | 'over-limit'
    | 'changed-early'
    | null
  rebuildable: boolean
  coverable: boolean
  bytes: number
  files: number
  /** Counting stopped before the end. */
  atLeast: boolean
}

export interface CoverageList {
  items: CoverageItem[]
  more: number
}
