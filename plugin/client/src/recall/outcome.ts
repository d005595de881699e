/** Carries out a recall or an undo, and finds out what became of it if the answer is lost on the way. */

import { call, errorCode, errorText } from '../frame'
import { t } from './strings'
import type { Outcome } from './wire'

export type Order = { planId: string; acknowledged: boolean } | { undoes: string }

/** After these it is certain that nothing was done. */
const DECLINED = ['stale', 'busy', 'bad-request']
/** Long enough for a network to come back, or the sidecar to be started again. */
const WAITS_MS = [0, 500, 1000, 2000, 4000, 8000, 15_000, 30_000]

export async function carryOut(order: Order): Promise<Outcome> {
  try {
    return await ('undoes' in order ? call<Outcome>('recall/undo', { operationId: order.undoes }) : call<Outcome>('recall/apply', order))
  } catch (failure) {
    if (DECLINED.includes(errorCode(failure)!)) throw failure
    for (const wait of WAITS_MS) {
      await new Promise(resolve => setTimeout(resolve, wait))
      try {
        return await call<Outcome>('recall/outcome', 'undoes' in order ? order : { planId: order.planId })
      } catch (second) {
        if (errorCode(second) === 'not-found') throw failure
      }
    }
    throw new Error(t('outcomeUnknown', { cause: errorText(failure) }))
  }
}
