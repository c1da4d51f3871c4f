/** Brings an action's result to its run after Temporal has given the attempt up. */

import { knownCall } from '../../workflows/core/acting/procedure.js';
import { requestIdFrom } from '../../workflows/core/approval/request.js';
import { SIGNALS } from '../../workflows/core/protocol/names.js';
import type { LateResult } from '../../workflows/core/protocol/record.js';
import { contradictedRecord } from '../../workflows/core/record/interruption.js';
import type { ClientContext } from '../temporal/context.js';
import { poll } from '../temporal/poll.js';
import { readRecord } from './read.js';
import { reopen, reopenTerminated } from './reopen.js';

/** About an hour, to outlast an outage of Temporal or of the job's other workers. */
const WAITS_MS = [50, 200, 1000, 2000, 5000, 15_000, ...Array<number>(60).fill(60_000)];

/** Takes one step, and says whether none was needed. The run may be settled and closed between any two. */
async function isHeard(context: ClientContext, runId: string, late: LateResult): Promise<boolean> {
  const handle = context.temporal.workflow.getHandle(runId);
  const run = await handle.describe();
  // First, since a signal is stored even while no worker can answer a query.
  if (run.status.name === 'RUNNING') await handle.signal(SIGNALS.late, late);
  const record = await readRecord(context, runId);
  const action = knownCall(record, late);
  if (action?.late || action?.outcome === late.outcome) return true;
  if (run.status.name === 'RUNNING') return false;
  if (record.endedAt)
    await reopen(context, run, contradictedRecord(record, late, requestIdFrom(run.runId), Date.now()));
  else await reopenTerminated(context, run);
  return false;
}

export async function reportLate(
  context: ClientContext,
  runId: string,
  late: LateResult,
  signal: AbortSignal,
): Promise<void> {
  let cause: unknown;
  const tryOnce = (): Promise<boolean> =>
    isHeard(context, runId, late).catch((error: unknown) => {
      cause = error;
      return false;
    });
  if (!(await poll(WAITS_MS, tryOnce, signal))) throw new Error(`${runId} did not take the result.`, { cause });
}
