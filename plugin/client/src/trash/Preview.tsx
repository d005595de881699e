import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { Banner, common, Dialog, useQuery } from '../frame'
import { type Named, titleOf } from './api'
import { Waiting } from './choosing'
import { t } from './strings'

interface Remark {
  role: 'user' | 'assistant'
  text: string
}

const scrollToEnd = (list: HTMLElement | null) => list?.scrollTo({ top: list.scrollHeight })

export function Preview({ session, close, onRestore }: { session: Named; close(): void; onRestore?(): void }) {
  const { data, error } = useQuery<{ messages: Remark[] }>('trash/preview', { sessionId: session.id })
  function restore() {
    close()
    onRestore?.()
  }
  const footer = (
    <>
      <Button variant="outline" data-modal-autofocus onClick={close}>
        {common('close')}
      </Button>
      {onRestore && (
        <Button variant="primary" onClick={restore}>
          {t('restore')}
        </Button>
      )}
    </>
  )
  return (
    <Dialog title={titleOf(session)} size="medium" onClose={close} footer={footer}>
      {error && <Banner tone="error">{error}</Banner>}
      {!data && !error && <Waiting>{common('loading')}</Waiting>}
      {data?.messages.length === 0 && <div className="tb-empty">{t('noMessages')}</div>}
      {data && data.messages.length > 0 && (
        <ol ref={scrollToEnd} className="tb-trash-messages" aria-label={t('latestMessages')} tabIndex={0}>
          {data.messages.map(({ role, text }, index) => (
            <li key={index} data-role={role}>
              <small>{t(role)}</small>
              <p>{text}</p>
            </li>
          ))}
        </ol>
      )}
    </Dialog>
  )
}
