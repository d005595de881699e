// Hands the model a note that adapters/notes.py left for a session.
import { createHash } from 'node:crypto'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'

const PLUGIN = 'dsh-takeback'
const FORMAT_WITH_PLUGIN_KINDS = 4

/**
 * @param {any} message
 * @returns {string | undefined} its text, if it is a note of ours
 */
export function noteText({ source, content }) {
  return source?.kind === `plugin:${PLUGIN}` || source?.plugin === PLUGIN ? content[0].text : undefined
}

/**
 * @param {any} session
 * @param {string} id
 * @param {string} text
 * @param {string} summary
 */
export function messageOf(session, id, text, summary) {
  // Each form makes the other format's log fail to save.
  const from = session.header.version >= FORMAT_WITH_PLUGIN_KINDS ? { kind: `plugin:${PLUGIN}` } : { kind: 'plugin', plugin: PLUGIN }
  return { id, role: 'user', content: [{ type: 'text', text }], source: { ...from, form: 'notice', summary } }
}

export class Notes {
  /** @type {WeakMap<object, string>} */
  #offered = new WeakMap()
  #folder

  /** @param {string} stateDir */
  constructor(stateDir) {
    this.#folder = join(stateDir, 'notes')
  }

  /** @param {any} session */
  messageFor(session) {
    const note = this.#read(session)
    if (!note) return undefined
    this.#offered.set(session, note.id)
    return messageOf(session, note.id, note.text, 'Files were put back')
  }

  /**
   * A cancel can drop a step's messages, so a note stays until it is in the log.
   * @param {any} session
   * @param {string} messageId
   */
  logged(session, messageId) {
    if (this.#offered.get(session) !== messageId) return
    this.#offered.delete(session)
    if (this.#read(session)?.id === messageId) rmSync(this.#path(session), { force: true })
  }

  /**
   * @param {any} session
   * @returns {{id: string, text: string} | undefined}
   */
  #read(session) {
    try {
      const { id, text } = JSON.parse(readFileSync(this.#path(session), 'utf8'))
      return typeof id === 'string' && typeof text === 'string' ? { id, text } : undefined
    } catch {
      return undefined
    }
  }

  /** @param {any} session */
  #path(session) {
    return join(this.#folder, `${createHash('sha256').update(session.header.id).digest('hex')}.json`)
  }
}
