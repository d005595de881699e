/** The session trash: Delete, and the page in Settings. */

import {
  addStyles,
  currentSession,
  Icon,
  IconButton,
  MenuItemButton,
  openSession,
  releaseRemovedSession,
  sessionList,
  slot,
  toastError,
  whileLoaded,
} from '../frame'
import { deleteWithUndo } from './api'
import { Page } from './Page'
import { t } from './strings'
import css from './trash.css'

function remove(id: string): void {
  const title = sessionList().getSnapshot().byId[id]?.displayTitle ?? ''
  const reopen = currentSession() === id ? () => openSession(id) : undefined
  deleteWithUndo([{ id, title }], reopen).catch(toastError)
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
}
