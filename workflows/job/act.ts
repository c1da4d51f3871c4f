import { CancellationScope, condition } from '@temporalio/workflow';
import { publish } from '../approval/publish.js';
import type { Called, Lapse } from '../core/protocol/acting.js';
import { replayFormat1Attempt } from '../format-1/acting.js';
import { attemptAction } from './attempt.js';
import { lapse } from './lapse.js';
import { conclude, findOutcome } from './outcome.js';
import { type Phase, type Run, showFacts } from './run.js';

const IDEMPOTENT_ATTEMPTS = 5;
const FIRST_BACKOFF_MS = 1000;

const whyNotRepeated = ({ problems, obstacle }: Lapse): string =>
  problems.map(({ message }) => message).join(' ') ||
  (obstacle === 'policy' ? "It does not meet today's policy." : 'Its facts have changed.');

/** From the go-ahead on, nothing can cancel the run, and only an idempotent action is repeated. */
async function seeThrough(run: Run, first: Called): Promise<Phase> {
  const { record } = run.state;
  const { action } = first.goAhead;
  if (first.facts) showFacts(run, first.facts);
  for (let called = first, attempts = 1; ; attempts++) {
    const { goAhead, outcome, result, error, refused } = called;
    Object.assign(record, { action: Object.assign(action, { result, error }), claim: goAhead.claim });
    if (outcome === 'done') return conclude(run, action, outcome);
    if (outcome === 'not_done') return conclude(run, action, outcome, `The action was refused: ${error}`);
    if (!goAhead.idempotent || refused || attempts === IDEMPOTENT_ATTEMPTS) break;
    const backoffMs = FIRST_BACKOFF_MS * 2 ** (attempts - 1);
    if (await condition(() => run.late !== undefined, backoffMs, { summary: 'Wait before repeating the action' }))
      break;
    const again = await attemptAction(run, goAhead);
    if (again.is === 'lapsed') {
      action.error = `${error} It was not repeated. ${whyNotRepeated(again)}`;
      break;
    }
    called = again;
  }
  return findOutcome(run, action);
}

/** Acts if what was approved still stands. */
export async function act(run: Run): Promise<Phase> {
  // If the run is terminated from here on, its history says whether it had the go-ahead.
  publish(run.state, run.spec.cases.approvers);
  const end = (await replayFormat1Attempt(run)) ?? (await attemptAction(run));
  return end.is === 'lapsed' ? lapse(run, end) : CancellationScope.nonCancellable(() => seeThrough(run, end));
}
