import { SIGNALS, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { personName } from '../../workflows/core/values/options.js';
import type { ClientContext } from '../temporal/context.js';
import { unlessNotFound } from '../temporal/faults.js';
import { poll } from '../temporal/poll.js';
import type { Cancellation } from '../types.js';
import { readRecord } from './read.js';

const WAITS_MS = [50, 200, 750, 2000, 4000];

function endingOf({ status, endedAt, action, key }: RunRecord): Cancellation | undefined {
  // What a workflow of a team's own has done by then is not known here.
  if (status === 'cancelled') return { status, message: key ? 'Cancelled. The action did not run.' : 'Cancelled.' };
  if (action) return { status: 'too_late', message: `Too late: the action has started. The run is ${status}.` };
  return endedAt ? { status: 'already_over', message: `The run is over already: ${status}.` } : undefined;
}

export async function cancelRun(context: ClientContext, runId: string, by?: string): Promise<Cancellation> {
  const sender = { by: by === undefined ? undefined : personName('by', by) };
  const handle = context.temporal.workflow.getHandle(runId);
  const { type, status } = await handle.describe();
  if (status.name !== 'RUNNING') {
    const record = await readRecord(context, runId);
    const over = { status: 'already_over', message: `The run is over already: ${record.status}.` } as const;
    return record.endedAt ? over : (endingOf(record) ?? over);
  }
  if (type === WORKFLOWS.job) await handle.signal(SIGNALS.cancel, sender).catch(unlessNotFound);
  else {
    // Reading it first keeps this from cancelling a workflow that has nothing to do with Countersign.
    await readRecord(context, runId);
    await handle.cancel();
  }
  try {
    const ending = await poll(WAITS_MS, async () => endingOf(await readRecord(context, runId)));
    if (ending) return ending;
  } catch (error) {
    if (!(error instanceof CountersignError && error.code === 'no_worker')) throw error;
  }
  return { status: 'queued', message: 'Queued: the run is cancelled when a worker takes it up, unless it has acted.' };
}
