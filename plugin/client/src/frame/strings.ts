/** English and Simplified Chinese, following the host's language. */

import { useSyncExternalStore } from 'react'
import { context } from '../host/context'
import chineseNotices from '../locales/notices.zh.json'

export interface Notice {
  code: string
  message: string
  template?: string
  values?: Record<string, string>
}

type Values = Record<string, string | number>

/** English may be `[one, many]`, chosen by the value `count`. */
type Phrase = { en: string | readonly [string, string]; zh: string }

const language = () => (context.locale.getSnapshot().active.startsWith('zh') ? 'zh' : 'en')
const subscribe = (listener: () => void) => context.locale.subscribe(listener)

/** Draws the component again when the language changes. Slots and dialogs do so by themselves. */
export const useLocale = () => useSyncExternalStore(subscribe, language)

const FIELD = /\{(\w+)\}/g

function fill(template: string, values: Values): string {
  return template.replace(FIELD, (field, name: string) => values[name]?.toLocaleString(language()) ?? field)
}

/** Makes a feature's `t` from its table. A phrase that lacks a language does not compile. */
export function strings<Key extends string>(table: Record<Key, Phrase>) {
  return (key: Key, values: Values = {}): string => {
    const phrase = table[key][language()]
    return fill(typeof phrase === 'string' ? phrase : phrase[values.count === 1 ? 0 : 1], values)
  }
}

const CHINESE: Record<string, string | undefined> = chineseNotices

/** A `cause`, or a slash command's result, is a sentence of the server's with its values already filled in. */
function chineseSentence(cause: string): string {
  for (const template of Object.keys(CHINESE)) {
    // A template that is little but fields would match anything.
    if (!/\w \w/.test(template)) continue
    const names = [...template.matchAll(FIELD)].map(([, name]) => name)
    const pattern = template.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(FIELD, '(.+?)')
    const match = new RegExp(`^${pattern}$`, 's').exec(cause)
    if (match) return inChinese(template, Object.fromEntries(names.map((name, index) => [name, match[index + 1]])))
  }
  return cause
}

function inChinese(template: string, values: Record<string, string> = {}): string {
  return fill(CHINESE[template]!, values.cause ? { ...values, cause: chineseSentence(values.cause) } : values)
}

/** A sentence of the server's, in the person's language if the table has its template. */
export function noticeText({ message, template = message, values }: Notice): string {
  return language() === 'zh' && CHINESE[template] ? inChinese(template, values) : message
}

/** The same, where only the English has reached the page. */
export const sentenceText = (sentence: string) => (language() === 'zh' ? chineseSentence(sentence) : sentence)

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
