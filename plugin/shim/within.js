/**
 * @template T
 * @param {Promise<T>} promise
 * @param {number} timeoutMs
 * @param {AbortSignal} [signal]
 * @returns {Promise<T | undefined>} undefined if the time is up or the signal aborts first
 */
export async function within(promise, timeoutMs, signal) {
  let giveUp = () => {}
  const impatience = new Promise(resolve => (giveUp = () => resolve(undefined)))
  const timer = setTimeout(giveUp, timeoutMs)
  signal?.addEventListener('abort', giveUp)
  try {
    return await Promise.race([promise, impatience])
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', giveUp)
  }
}
