/** What the plan's dialog is opened to ask about. */

import type { Step, Target } from './wire'

export interface Question {
  purpose: 'message' | 'step' | 'edit' | 'checkpoint' | 'version' | 'undo'
  sessionId: string
  target: Target
  /** Quoted in the dialog. For an edit it is the new text. */
  text?: string
  step?: Step
  /** It opens with "Just this one" chosen. */
  only?: boolean
  /** It is an undo that was tried without the dialog, and has more to do than the recall did. */
  stale?: boolean
}

export const aboutStep = (sessionId: string, step: Step): Question => ({ purpose: 'step', sessionId, target: { stepId: step.id }, step })

export const toolsOf = ({ tools }: Step) => [...new Set(tools)].join(', ')
