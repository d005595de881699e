/** A delete asks only if it would end a command, or if the conversation has earlier versions. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { Banner, call, Checkbox, common, Dialog, showDialog, Spinner } from '../frame'
import { type Choices, deleteWithUndo, type Named, titleOf } from './api'
import { useAction } from './choosing'
import { t } from './strings'

interface Plan {
  versions: { id: string; versionOf: string }[]
  terminals: { sessionId: string; label: string }[]
}

interface Sequels {
  afterDelete?(): void
  afterUndo?(): unknown
}

export async function askAndDelete(sessions: readonly Named[], { afterDelete, afterUndo }: Sequels): Promise<void> {
  const plan = await call<Plan>('trash/plan', { sessionIds: sessions.map(({ id }) => id) })
  const remove = (choices: Choices) => deleteWithUndo(sessions, choices, afterUndo).then(afterDelete)
  if (plan.versions.length === 0 && plan.terminals.length === 0) return remove({})
  showDialog(close => <DeleteDialog sessions={sessions} plan={plan} remove={remove} close={close} />)
}

interface Props {
  sessions: readonly Named[]
  plan: Plan
  remove(choices: Choices): Promise<void>
  close(): void
}

function DeleteDialog({ sessions, plan, remove, close }: Props) {
  const [withVersions, setWithVersions] = useState(true)
  const { busy, run } = useAction()
  const terminals = plan.terminals.flatMap(({ sessionId, label }) => {
    const session = sessions.find(({ id }) => id === sessionId)
    if (!session && !withVersions) return []
    return [session ? t('terminalOf', { label, title: titleOf(session) }) : t('terminalOfVersion', { label })]
  })
  const closeTerminals = terminals.length > 0
  const title = sessions.length === 1 ? t('askDeleteOne', { title: titleOf(sessions[0]) }) : t('askDeleteMany', { count: sessions.length })
  const footer = (
    <>
      {busy && <Spinner />}
      <Button variant="outline" data-modal-autofocus={closeTerminals || undefined} disabled={busy} onClick={close}>
        {common('cancel')}
      </Button>
      <Button
        variant={closeTerminals ? 'outline' : 'primary'}
        className={closeTerminals ? 'tb-trash-danger' : undefined}
        data-modal-autofocus={!closeTerminals || undefined}
        disabled={busy}
        onClick={() => run(() => remove({ withVersions, closeTerminals }).finally(close))}
      >
        {t(closeTerminals ? 'endAndDelete' : 'delete')}
      </Button>
    </>
  )
  return (
    <Dialog title={title} onClose={close} footer={footer}>
      <p>{t('goesToTrash', { count: sessions.length })}</p>
      {closeTerminals && (
        <Banner tone="warning">
          {t('terminalsEnd', { count: terminals.length })}
          <ul className="tb-trash-terminals">
            {terminals.map((text, index) => (
              <li key={index}>{text}</li>
            ))}
          </ul>
        </Banner>
      )}
      {plan.versions.length > 0 && (
        <>
          <Checkbox checked={withVersions} disabled={busy} onChange={setWithVersions}>
            {t('deleteVersions', { count: plan.versions.length })}
          </Checkbox>
          <p className="tb-muted">{t('aboutVersions')}</p>
        </>
      )}
    </Dialog>
  )
}
