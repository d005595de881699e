// The host calls that only DSH 0.2 needs.
import { service } from './calls.js'

/**
 * @param {import('./calls.js').Host} host
 * @returns {import('./calls.js').Calls}
 */
export function versionCalls({ ctx }) {
  return {
    'fork.at': {
      feature: 'fork',
      needs: ['sessionController.fork'],
      run: async ({ sessionId, atSeq }) => (await service(ctx, 'sessionController').fork({ sessionId, atSeq })).sessionId,
    },
  }
}
