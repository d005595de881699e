/** The session trash: Delete, and the page in Settings. */

import {
  addStyles,
  currentSession,
  guarded,
  Icon,
  IconButton,
  MenuItemButton,
  openSession,
  readComposer,
  releaseRemovedSession,
  sessionList,
  slot,
  toastError,
  whileLoaded,
  writeComposer,
} from '../frame'
import { askAndDelete } from './DeleteDialog'
import { followDrafts } from './drafts'
import { Page } from './Page'
import { dropStaleRows } from './staleRows'
import { t } from './strings'
import css from './trash.css'

/** Files in the composer live only in the page, which lets go of them with the session. */
function reopener(id: string): () => Promise<void> {
  const files = guarded('reading the composer', () => readComposer(id).files) ?? []
  return async () => {
    await openSession(id)
    if (files.length === 0) return
    const present = readComposer(id)
    if (present.files.length === 0) writeComposer(id, { text: present.text, files })
  }
}

function remove(id: string): void {
  const title = sessionList().getSnapshot().byId[id]?.displayTitle ?? ''
  const afterUndo = currentSession() === id ? reopener(id) : undefined
  askAndDelete([{ id, title }], { afterUndo }).catch(toastError)
}

function MenuItem({ sessionId, useMenuOpenState }: { sessionId: string; useMenuOpenState(): [boolean, (open: boolean) => void] }) {
  const [, setOpen] = useMenuOpenState()
  function onSelect() {
    setOpen(false)
    remove(sessionId)
  }
  return (
    MenuItemButton && (
      <MenuItemButton danger separatorBefore icon={<Icon name="Trash" />} onSelect={onSelect}>
        {t('delete')}
      </MenuItemButton>
    )
  )
}

function HeaderButton({ sessionId }: { sessionId: string }) {
  if (sessionList().getSnapshot().byId[sessionId]?.origin === 'subagent') return null
  return (
    <span className="tb-trash-danger">
      <IconButton label={t('deleteSession')} onClick={() => remove(sessionId)}>
        <Icon name="Trash" />
      </IconButton>
    </span>
  )
}

export function register(): void {
  addStyles(css)
  slot('settings.section', { id: 'takeback-trash', order: 90, label: () => t('title') }, Page)
  if (MenuItemButton) slot('sidebar.workspaces.session.menu.item', { id: 'takeback-delete', order: 500 }, MenuItem)
  else slot('conversation.session.header.utilities', { id: 'takeback-delete', order: 60 }, HeaderButton)
  whileLoaded(releaseRemovedSession)
  whileLoaded(followDrafts)
  whileLoaded(dropStaleRows)
}
