import { condition } from '@temporalio/workflow';
import { withCall } from '../core/acting/procedure.js';
import type { ActionAttempt, Called, Lapse } from '../core/protocol/acting.js';
import { attemptAction } from './attempt.js';
import { type Conclusion, conclude, findOutcome } from './outcome.js';
import { type Run, showFacts } from './run.js';

const IDEMPOTENT_ATTEMPTS = 5;
const FIRST_BACKOFF_MS = 1000;

export const whyStopped = ({ problems, obstacle, detail }: Lapse): string =>
  problems.map(({ message }) => message).join(' ') ||
  detail ||
  (obstacle === 'policy' || obstacle === 'unsigned' ? "It does not meet today's policy." : 'Its facts have changed.');

/** Follows one call until its outcome is known. Only an idempotent action is repeated. */
export async function seeThrough(
  run: Run,
  first: Called,
  more: Pick<ActionAttempt, 'follows' | 'turn'> = {},
): Promise<Conclusion> {
  const { record } = run.state;
  const { action } = first.goAhead;
  if (first.facts) showFacts(run, first.facts);
  for (let called = first, attempts = 1; ; attempts++) {
    const { goAhead, outcome, result, error, refused } = called;
    Object.assign(record, withCall(record, Object.assign(action, { result, error })), { claim: goAhead.claim });
    if (outcome === 'done') return conclude(run, action, outcome);
    if (outcome === 'not_done') return conclude(run, action, outcome, `The action was refused: ${error}`);
    if (!goAhead.idempotent || refused || attempts === IDEMPOTENT_ATTEMPTS) break;
    const backoffMs = FIRST_BACKOFF_MS * 2 ** (attempts - 1);
    const summary = 'Wait before repeating the action';
    if (await condition(() => run.late.has(action.startedAt), backoffMs, { summary })) break;
    const again = await attemptAction(run, { ...more, repeats: goAhead });
    if (again.is === 'lapsed') {
      action.error = `${error} It was not repeated. ${whyStopped(again)}`;
      break;
    }
    called = again;
  }
  return findOutcome(run, action);
}
