import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useState } from 'react'
import { Banner, common, Dialog, errorText, refetch, Spinner } from '../frame'

interface Props {
  title: string
  /** The label of the button that goes ahead. */
  action: string
  /** The dialog closes when this has succeeded, and shows why if it has not. */
  run(): Promise<unknown>
  close(): void
  children: ReactNode
}

/** Asks before something final. Cancel has the focus, so that Enter destroys nothing. */
export function Confirm({ title, action, run, close, children }: Props) {
  const [busy, setBusy] = useState(false)
  const [refusal, setRefusal] = useState<string>()

  async function goAhead() {
    setBusy(true)
    try {
      await run()
      close()
    } catch (failure) {
      setRefusal(errorText(failure))
      setBusy(false)
    }
    refetch()
  }

  const footer = (
    <>
      {busy && <Spinner />}
      <Button variant="outline" data-modal-autofocus disabled={busy} onClick={close}>
        {common('cancel')}
      </Button>
      <Button variant="outline" className="tb-settings-danger" disabled={busy} onClick={goAhead}>
        {action}
      </Button>
    </>
  )
  return (
    <Dialog title={title} onClose={close} footer={footer}>
      {children}
      {refusal && <Banner tone="error">{refusal}</Banner>}
    </Dialog>
  )
}
