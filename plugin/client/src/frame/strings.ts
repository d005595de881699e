/** English and Simplified Chinese, following the host's language. */

import { useSyncExternalStore } from 'react'
import { context } from '../host/context'
import chineseNotices from '../locales/notices.zh.json'

export interface Notice {
  code: string
  message: string
  template?: string
  values?: Record<string, string>
  /** The values that are notices themselves. */
  causes?: Record<string, Notice>
}

type Values = Record<string, string | number>

/** English may be `[one, many]`, chosen by the value `count`. */
type Phrase = { en: string | readonly [string, string]; zh: string }

const language = () => (context.locale.getSnapshot().active.startsWith('zh') ? 'zh' : 'en')
const subscribe = (listener: () => void) => context.locale.subscribe(listener)

/** Draws the component again when the language changes. Slots and dialogs do so by themselves. */
export const useLocale = () => useSyncExternalStore(subscribe, language)

function fill(template: string, values: Values): string {
  return template.replace(/\{(\w+)\}/g, (field, name: string) => values[name]?.toLocaleString(language()) ?? field)
}

/** Makes a feature's `t` from its table. A phrase that lacks a language does not compile. */
export function strings<Key extends string>(table: Record<Key, Phrase>) {
  return (key: Key, values: Values = {}): string => {
    const phrase = table[key][language()]
    return fill(typeof phrase === 'string' ? phrase : phrase[values.count === 1 ? 0 : 1], values)
  }
}

const CHINESE: Record<string, string | undefined> = chineseNotices

/** A sentence of the server's, in the person's language if the table has its template. */
export function noticeText({ message, template = message, values, causes = {} }: Omit<Notice, 'code'>): string {
  const chinese = language() === 'zh' && CHINESE[template]
  if (!chinese) return message
  return fill(chinese, { ...values, ...Object.fromEntries(Object.entries(causes).map(([name, cause]) => [name, noticeText(cause)])) })
}

/** Control characters and those that turn text around would let one name pass for another. */
export const visible = (text: string) =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, hidden => `\\u${hidden.charCodeAt(0).toString(16).padStart(4, '0')}`)

export function formatTime(time: number): string {
  const today = new Date(time).toDateString() === new Date().toDateString()
  return new Date(time).toLocaleString(language(), { dateStyle: today ? undefined : 'medium', timeStyle: 'short', hourCycle: 'h23' })
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB']
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1)
  return `${(bytes / 1024 ** power).toLocaleString(language(), { maximumFractionDigits: 1 })} ${units[power]}`
}

export const common = strings({
  cancel: { en: 'Cancel', zh: '取消' },
  close: { en: 'Close', zh: '关闭' },
  dismiss: { en: 'Dismiss', zh: '关闭提示' },
  retry: { en: 'Try again', zh: '重试' },
  undo: { en: 'Undo', zh: '撤销' },
  loading: { en: 'Loading…', zh: '加载中…' },
  unreachable: { en: 'DSH cannot be reached. Check that it is running.', zh: '无法连接 DSH，请确认它正在运行。' },
  signedOut: { en: 'Your DSH login has expired. Open its login link again.', zh: 'DSH 登录已过期，请重新打开登录链接。' },
  unexpectedAnswer: { en: 'DSH gave an unexpected answer (HTTP {status}).', zh: 'DSH 返回了意外的响应（HTTP {status}）。' },
})
