import { Context } from '@temporalio/activity';
import { FORMAT_1_FAILURES } from '../../workflows/format-1/stored.js';
import { failure } from '../failure.js';

/** An action that 0.1.0 had scheduled goes back to its run, which takes it through today's locks and checks. */
export async function countersignAct(): Promise<never> {
  const type = Context.current().info.attempt === 1 ? FORMAT_1_FAILURES.stale : FORMAT_1_FAILURES.toRepeat;
  throw failure({ message: 'Its worker stopped reporting.', type, nonRetryable: true });
}
