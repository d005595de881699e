/** Takes the place of a message's bubble while it is edited. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type KeyboardEvent, useEffect, useRef, useState } from 'react'
import { common, Icon } from '../frame'
import { t } from './strings'

interface Props {
  text: string
  attachments: number
  onChange(text: string): void
  onCancel(): void
  onSubmit(text: string): void
}

export function Editor({ text, attachments, onChange, onCancel, onSubmit }: Props) {
  const area = useRef<HTMLTextAreaElement>(null)
  const [edited, setEdited] = useState(text)
  const empty = edited.trim() === '' && attachments === 0

  useEffect(() => {
    area.current!.focus()
    area.current!.setSelectionRange(text.length, text.length)
  }, [])

  function change(next: string) {
    setEdited(next)
    onChange(next)
  }

  function onKeyDown(event: KeyboardEvent) {
    // An input method uses both keys for itself.
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Escape') {
      event.stopPropagation()
      onCancel()
    } else if (event.key === 'Enter' && !event.shiftKey && event.target === area.current) {
      event.preventDefault()
      if (!empty) onSubmit(edited)
    }
  }

  return (
    <div className="tb-editor" onKeyDown={onKeyDown}>
      <textarea ref={area} aria-label={t('editedText')} value={edited} onChange={event => change(event.target.value)} />
      <div>
        {attachments > 0 && <Icon name="Paperclip" size={14} />}
        <span className="tb-grow">{attachments > 0 && t('keptAttachments', { count: attachments })}</span>
        <Button variant="outline" size="sm" onClick={onCancel}>
          {common('cancel')}
        </Button>
        <Button variant="primary" size="sm" disabled={empty} onClick={() => onSubmit(edited)}>
          {t('review')}
        </Button>
      </div>
    </div>
  )
}
