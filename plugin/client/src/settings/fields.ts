/** How each setting is drawn. Whether a value is allowed is for the server to say. */

const MIB = 2 ** 20
const GIB = 2 ** 30

export const GROUPS = {
  takingGroup: ['snapshotEnabled', 'maxFileBytes', 'maxWorkspaceBytes', 'maxWorkspaceFiles', 'maxRepositoryBytes', 'gateTimeoutMs'],
  ignoredGroup: ['maxIgnoredBytes', 'maxIgnoredFiles'],
  recallGroup: ['refillDraft', 'archiveOriginal', 'editSubmitsImmediately'],
  limitsGroup: ['maxStoreBytes', 'maxSnapshotsPerWorkspace', 'retentionDays', 'trashRetentionDays'],
  storeGroup: ['gcSnaps', 'gcHours', 'storeRoot'],
} as const

export type Field = (typeof GROUPS)[keyof typeof GROUPS][number]

/** The unit that a number is typed in, and how many of the setting's own make one. */
export const UNITS: Partial<Record<Field, readonly ['mib' | 'gib' | 'seconds' | 'days' | 'hours', number]>> = {
  maxFileBytes: ['mib', MIB],
  maxIgnoredBytes: ['mib', MIB],
  maxWorkspaceBytes: ['gib', GIB],
  maxRepositoryBytes: ['gib', GIB],
  maxStoreBytes: ['gib', GIB],
  gateTimeoutMs: ['seconds', 1000],
  retentionDays: ['days', 1],
  trashRetentionDays: ['days', 1],
  gcHours: ['hours', 1],
}

export const toText = (value: number, scale: number) => String(scale === 1 ? value : Number((value / scale).toPrecision(6)))

/** What is not plainly a number goes as it was typed, and is refused: "1,5" must not become 1 or 15. */
export function toNumber(text: string, scale: number): number | string {
  const plain = text.normalize('NFKC').trim()
  if (!/^\d*\.?\d+$/.test(plain)) return text
  // Rounded up, since 0 has a meaning of its own.
  return scale === 1 ? Number(plain) : Math.ceil(Number((Number(plain) * scale).toPrecision(15)))
}
