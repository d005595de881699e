// For the few things that DSH has no hook for.

/**
 * Puts `around` in place of a method. Undoing it leaves alone a wrap that another plugin added since.
 * @param {any} target
 * @param {string} name
 * @param {(inner: (...values: any[]) => any, ...values: any[]) => any} around
 */
export function wrap(target, name, around) {
  const own = Object.getOwnPropertyDescriptor(target, name)
  const inner = target[name]
  if (typeof inner !== 'function') return () => {}
  let active = true
  /** @this {any} @param {any[]} values */
  function outer(...values) {
    return active ? around(inner.bind(this), ...values) : inner.apply(this, values)
  }
  target[name] = outer
  return () => {
    active = false
    if (target[name] !== outer) return
    if (own) Object.defineProperty(target, name, own)
    else delete target[name]
  }
}
