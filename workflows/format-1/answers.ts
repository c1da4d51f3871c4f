import type { ReadAnswer } from '../core/approval/answer.js';
import type { Decision } from '../core/protocol/record.js';
import { replaysFormat1 } from './patch.js';

const LATER_DECISIONS: (Decision | undefined)[] = ['release', 'skip', 'undo'];

/**
 * Verdicts are worked out again on replay, so an answer that 0.1.0 judged is read as it was then: any `sentAt` was
 * believed, and the later decisions were unrecognised text.
 */
export function asItWasJudged(sent: ReadAnswer, today: ReadAnswer): ReadAnswer {
  const isLater = LATER_DECISIONS.includes(sent.decision);
  if ((sent === today && !isLater) || !replaysFormat1()) return today;
  return isLater ? { ...sent, decision: undefined } : sent;
}
