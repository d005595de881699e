// What the plugin's row may hold, for DSH to show. The sidecar checks the values, and has the defaults.
import { describeRow } from '../../adapters/dsh/schema.js'

export const Config = describeRow({
  python: ['string', 'An interpreter that has this version of dsh-takeback installed.'],
  snapshotEnabled: ['boolean', 'Take a checkpoint for each message.'],
  maxFileBytes: ['number', 'A larger file is not covered.'],
  maxWorkspaceBytes: ['number', 'A larger workspace gets no new checkpoints.'],
  maxWorkspaceFiles: ['number', 'A workspace with more files gets no new checkpoints.'],
  maxIgnoredBytes: ['number', 'How much of what git ignores is stored in each workspace.'],
  maxIgnoredFiles: ['number', 'How many files that git ignores are stored in each workspace.'],
  maxRepositoryBytes: ['number', "How much of a repository's objects is kept."],
  rebuildableFolders: ['strings', 'Names of folders that are not stored if git ignores them.'],
  alwaysCover: ['strings', 'Absolute paths that are stored whatever their size or name.'],
  baseExcludes: ['strings', 'Patterns that apply before those of the exclude list.'],
  gateTimeoutMs: ['number', "How long a tool waits for its message's checkpoint."],
  storeRoot: ['string', 'An absolute path under which the stores are kept.'],
  maxSnapshotsPerWorkspace: ['number', "The limit on a workspace's checkpoints, or 0 for none."],
  retentionDays: ['number', "The limit on a checkpoint's age, or 0 for none."],
  maxStoreBytes: ['number', 'The limit on the size of all stores together, or 0 for none.'],
  trashRetentionDays: ['number', "The limit on a session's time in the trash, or 0 for none."],
  gcSnaps: ['number', 'Pack a store after this many snapshots.'],
  gcHours: ['number', 'Pack a store this many hours after it was last packed.'],
  refillDraft: ['boolean', 'Put a recalled message back in the composer.'],
  archiveOriginal: ['boolean', 'Archive the original conversation after a recall.'],
  editSubmitsImmediately: ['boolean', 'Send an edited message at once.'],
})
