/** @typedef {{code: string, message: string, template: string, values: Record<string, string>}} Notice */

/**
 * As `notice` in adapters/notice.py, for what has to be said while Python cannot.
 * @param {string} code
 * @param {string} template a literal: it is the key of the client's translations
 * @param {Record<string, string>} values
 * @returns {Notice}
 */
export function notice(code, template, values = {}) {
  return { code, message: template.replace(/\{(\w+)\}/g, (_, name) => values[name]), template, values }
}
