/**
 * Private: the chat's rows of tool calls. They have no slot for actions, and cannot be wrapped as messages are,
 * because only the stock entry may draw the slot of each tool's own view.
 */

import { useEffect, useState } from 'react'

const MARK = '[data-chat-call-id]'
/** A call inside another belongs to the same step, and the side panel shows other sessions. */
const ROW = `${MARK}:not(${MARK} *, [data-sidebar-right-session] *)`

export const callIdOf = (row: HTMLElement) => row.dataset.chatCallId!

const holdsRow = (node: Node) => node instanceof Element && (node.matches(MARK) || node.querySelector(MARK) !== null)

/** The rows of the session on show. The page is searched only when one comes or goes, not for each streamed word. */
export function useToolRows(): HTMLElement[] {
  const [rows, setRows] = useState<HTMLElement[]>([])
  useEffect(() => {
    const find = () => setRows([...document.querySelectorAll<HTMLElement>(ROW)])
    const observer = new MutationObserver(records => {
      if (records.some(({ addedNodes, removedNodes }) => [...addedNodes, ...removedNodes].some(holdsRow))) find()
    })
    observer.observe(document.body, { childList: true, subtree: true })
    find()
    return () => observer.disconnect()
  }, [])
  return rows
}
