/** The person's message as the host draws it, with our controls beside Copy. */

import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import { createPortal, flushSync } from 'react-dom'
import { actionRow, Icon, IconButton, noticeText, useQuery } from '../frame'
import { ask } from './actions'
import { Editor } from './Editor'
import { RecallIcon } from './icons'
import { useOffered } from './offered'
import { noteEdit } from './otherPages'
import { MessagePager } from './Pager'
import { t } from './strings'
import type { Checkpoint, Items } from './wire'

interface HostProps {
  sessionId: string
  node: { id: string; data: { content: { type: string; text?: string }[] } }
}

function FailedCheckpoint({ sessionId, messageId }: { sessionId: string; messageId: string }) {
  const { data } = useQuery<Items<Checkpoint>>('checkpoints/list', { sessionId }, ['checkpoint.failed'])
  const checkpoint = data?.items.find(item => item.messageId === messageId)
  if (checkpoint?.state !== 'failed') return null
  return (
    <Tooltip label={checkpoint.reason ? noticeText(checkpoint.reason) : t('noCheckpoint')} side="bottom">
      <span className="tb-failed" role="img" aria-label={t('noCheckpoint')} tabIndex={0}>
        <Icon name="Warning" size={14} />
      </span>
    </Tooltip>
  )
}

export function Message({ host: { sessionId, node }, children }: { host: HostProps; children: ReactNode }) {
  const offered = useOffered(sessionId)
  const stock = useRef<HTMLDivElement>(null)
  const [row, setRow] = useState<Element | null>(null)
  const [editing, setEditing] = useState(false)
  useLayoutEffect(() => setRow(actionRow(stock.current!)))

  const target = { messageId: node.id }
  const { content } = node.data
  const text = content.map(block => (block.type === 'text' ? block.text : '')).join('')
  // Copy's own class, so that ours look and fade exactly like it.
  const className = row?.querySelector(':scope > button')?.className ?? 'tb-icon-button'

  function closeEditor() {
    noteEdit(sessionId, node.id)
    setEditing(false)
  }

  function stopEditing() {
    flushSync(closeEditor)
    stock.current?.parentElement?.querySelector<HTMLElement>('[data-takeback=edit]')?.focus()
  }

  const controls = offered && (
    <>
      <IconButton label={t('recall')} className={className} onClick={() => ask({ purpose: 'message', sessionId, target, text })}>
        <RecallIcon />
      </IconButton>
      <IconButton label={t('edit')} className={className} data-takeback="edit" onClick={() => setEditing(true)}>
        <Icon name="Edit" />
      </IconButton>
      <MessagePager sessionId={sessionId} {...target} />
      <FailedCheckpoint sessionId={sessionId} {...target} />
    </>
  )

  return (
    <>
      <div ref={stock} style={{ display: editing ? 'none' : 'contents' }}>
        {children}
      </div>
      {editing && (
        <Editor
          text={text}
          attachments={content.filter(({ type }) => type !== 'text').length}
          onChange={edit => noteEdit(sessionId, node.id, edit)}
          onCancel={stopEditing}
          onSubmit={edit => ask({ purpose: 'edit', sessionId, target, text: edit }, closeEditor)}
        />
      )}
      {row ? createPortal(controls, row) : controls && <div className="tb-own-actions">{controls}</div>}
    </>
  )
}
