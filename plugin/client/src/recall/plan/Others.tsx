/** What a plan does about changes that are not the agent's. */

import { Banner, Checkbox, visible } from '../../frame'
import type { Question } from '../question'
import { t } from '../strings'
import type { Plan } from '../wire'

const MOST_NAMED = 3

/** Names the files that stay whole because changes in them overlap. Empty if there are none. */
export function overlapText({ purpose }: Question, { uncovered }: Plan): string {
  const names = uncovered.filter(({ reason }) => reason === 'conflict').map(({ path }) => visible(path))
  if (names.length === 0) return ''
  const rest = names.length - MOST_NAMED
  const paths = names.slice(0, MOST_NAMED).join(t('comma')) + (rest > 0 ? ` ${t('more', { count: rest })}` : '')
  // What an undo or another version would have changed need not be the agent's work.
  return t(purpose === 'undo' || purpose === 'version' ? 'overlap' : 'overlapWithAgent', { paths, count: names.length })
}

interface Props {
  whole: Plan
  keep: boolean
  setKeep(keep: boolean): void
}

export function Others({ whole: { others, changes, repository }, keep, setKeep }: Props) {
  const unsure = changes.some(({ by }) => by === 'unknown')
  const inGit = repository.filter(({ by }) => by !== 'agent')
  const count = others - inGit.length
  const sentences = [
    count > 0 && t(keep ? 'othersKept' : unsure ? 'othersUnsure' : 'othersGo', { count }),
    inGit.length > 0 && t(keep ? 'othersInGitKept' : inGit.some(({ chosen }) => chosen) ? 'othersInGitGo' : 'othersInGitStay'),
  ]
  return (
    <Banner
      tone={keep ? 'info' : 'warning'}
      action={
        <Checkbox checked={!keep} onChange={everything => setKeep(!everything)}>
          {t('takeEverything')}
        </Checkbox>
      }
    >
      {sentences.filter(Boolean).join(' ')}
    </Banner>
  )
}
