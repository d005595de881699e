import { sessionList, useReady } from '../frame'

/** A subagent's prompts are not the person's, and have no checkpoints. */
export function useOffered(sessionId: string): boolean {
  return useReady() && sessionList().getSnapshot().byId[sessionId]?.origin !== 'subagent'
}
