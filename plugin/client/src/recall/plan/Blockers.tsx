/** Names the work that stands in a plan's way, or that goes on running beside it, and offers to stop it. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useEffect, useState } from 'react'
import { Banner, call, sessionList, Spinner, toastError } from '../../frame'
import { t } from '../strings'
import type { Blocker } from '../wire'

interface Props {
  sessionId: string
  blockers: Blocker[]
  /** They are jobs, which the plan leaves running. */
  leftRunning?: boolean
  onChange(): void
  children?: ReactNode
}

export function Blockers({ sessionId, blockers, leftRunning, onChange, children }: Props) {
  const [stopping, setStopping] = useState(false)
  const sessions = () => sessionList().getSnapshot().byId

  // The host tells the page when a turn ends, so the plan can follow without being asked.
  useEffect(() => {
    // A second new plan would disable the button under the person's click.
    if (stopping) return
    const running = () => blockers.filter(blocker => sessions()[blocker.sessionId]?.running).length
    let before = running()
    return sessionList().subscribe(() => {
      if (running() < before) onChange()
      before = running()
    })
  }, [blockers, stopping])

  async function stop() {
    setStopping(true)
    await call('recall/stop', { sessionId, leaveJobs: !leftRunning }).catch(toastError)
    setStopping(false)
    onChange()
  }

  function name({ kind, label, sessionId: owner }: Blocker): string {
    if (kind !== 'turn') return label
    return owner === sessionId ? t('thisConversation') : (sessions()[owner]?.displayTitle ?? label)
  }

  const stoppable = blockers.filter(blocker => blocker.stoppable).length
  const action = (
    <Button variant="outline" size="sm" disabled={stopping} icon={stopping ? <Spinner /> : undefined} onClick={stoppable ? stop : onChange}>
      {stoppable ? t('stop', { count: stoppable }) : t('checkAgain')}
    </Button>
  )
  return (
    <Banner tone={leftRunning ? 'info' : 'warning'} action={action}>
      {leftRunning ? t('leftRunning', { count: blockers.length }) : t('busy')}
      <ul>
        {blockers.map((blocker, index) => (
          <li key={index} className="tb-clip" title={name(blocker)}>
            {t(`blocker.${blocker.kind}`, { name: name(blocker) })}
          </li>
        ))}
      </ul>
      {children}
    </Banner>
  )
}
