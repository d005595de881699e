// Describes a plugin's row to DSH, in the shape of its Schemastery. That package cannot be imported from
// outside a profile, and its validation would fill in defaults and, on 0.1, stop DSH at a wrong value.

/** @typedef {{type: string, meta: object, inner?: Node, dict?: Record<string, Node>}} Node */
/** @typedef {'boolean' | 'number' | 'string' | 'strings'} Kind */

/** @param {Record<string, [Kind, string]>} fields each with its description */
export function describeRow(fields) {
  const dict = Object.entries(fields).map(([name, [kind, description]]) => [
    name,
    kind === 'strings' ? node({ type: 'array', meta: { description }, inner: node({ type: 'string', meta: {} }) }) : node({ type: kind, meta: { description } }),
  ])
  return node({ type: 'object', meta: {}, dict: Object.fromEntries(dict) })
}

/** @param {Node} fields */
function node(fields) {
  const standard = { version: 1, vendor: 'dsh-takeback', validate: (/** @type {unknown} */ value) => ({ value }) }
  return { ...fields, [Symbol.for('schemastery')]: true, '~standard': standard }
}
