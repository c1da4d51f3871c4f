import {
  CancellationScope,
  condition,
  defineSignal,
  isCancellation,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { callLocal, causeOf } from '../calls.js';
import { isObject, shorten } from '../core/json.js';
import { fitRecord, newRecord } from '../core/ledger.js';
import { LIMITS } from '../core/limits.js';
import { SIGNALS } from '../core/names.js';
import { normalise } from '../core/people.js';
import type { ActionRecord, RunRecord } from '../core/record.js';
import { iso } from '../core/request.js';
import type { JobStart } from '../core/start.js';
import { type Desk, listen, newDesk } from '../desk.js';
import { publish } from '../publish.js';
import { awaitOutcome } from './action.js';
import { handleCase } from './case.js';
import { confirmDraft } from './confirmation.js';
import { draft } from './drafting.js';
import { recheckAndAct } from './recheck.js';
import { end, newRun, type Phase, type Run } from './run.js';

/** How long a finished run waits for notices that are still on their way. */
const NOTICE_GRACE_MS = 10_000;

const PHASES: Record<Exclude<Phase, 'end'>, (run: Run) => Promise<Phase>> = {
  review: draft,
  case: handleCase,
  confirm: confirmDraft,
  recheck: recheckAndAct,
};

async function carryOut(desk: Desk, { job, input, key }: JobStart): Promise<void> {
  const { planned, ...spec } = await callLocal(
    'countersignDescribeJob',
    { job, input, whole: true },
    { summary: `${job}: check the input` },
  );
  desk.record.draftSchema = spec.draftSchema;
  const run = { ...newRun(desk, spec, input, key), planned };
  // Every way back to an earlier phase spends a revision or a lapse, so this ends.
  for (let phase: Phase = 'review'; phase !== 'end'; ) phase = await PHASES[phase](run);
}

async function runJob(start: JobStart): Promise<Desk> {
  const { workflowId, startTime } = workflowInfo();
  const { job, key, input } = start;
  const requester = typeof start.requester === 'string' ? normalise(start.requester) : undefined;
  const desk = newDesk(
    newRecord({ runId: workflowId, job, key, requester, input, startedAt: iso(startTime.getTime()) }),
  );
  const scope = new CancellationScope();
  let cancelledBy = '';
  listen(desk);
  const work = scope.run(() => carryOut(desk, start));
  const cancel = (sender: unknown): void => {
    if (isObject(sender) && typeof sender.by === 'string') cancelledBy ||= shorten(sender.by, LIMITS.personLength);
    scope.cancel();
  };
  setHandler(defineSignal<[unknown]>(SIGNALS.cancel), cancel, {
    description: 'Cancels the run, unless its action has started',
  });
  try {
    await work;
  } catch (error) {
    // Once the action has started, a run that cannot say what happened must not read as one that can be restarted.
    if (desk.record.action) throw error;
    if (isCancellation(error)) end({ desk }, 'cancelled', cancelledBy ? `Cancelled by ${cancelledBy}.` : 'Cancelled.');
    else end({ desk }, 'failed', causeOf(error).message);
  }
  return desk;
}

/** Takes up a run that was terminated in mid-action. It asks what happened, and never acts. */
function settleJob(
  { job, input, key }: JobStart,
  { record, requestId }: NonNullable<JobStart['settle']>,
): Promise<Desk> {
  return CancellationScope.nonCancellable(async () => {
    const spec = await callLocal('countersignDescribeJob', { job }, { summary: `${job}: read who settles outcomes` });
    const desk = newDesk(record);
    const settled = awaitOutcome(newRun(desk, spec, input, key), record.action as ActionRecord, requestId);
    listen(desk);
    await settled;
    return desk;
  });
}

async function awaitNotices(desk: Desk): Promise<void> {
  if (desk.noticesInFlight === 0) return;
  // A run that has acted stays listed as such, so that terminating it now cannot make it restartable.
  publish(desk, desk.record.action?.settlers);
  await CancellationScope.nonCancellable(() =>
    condition(() => desk.noticesInFlight === 0, NOTICE_GRACE_MS, { summary: 'Wait for the last notices' }),
  );
  for (const notice of desk.record.requests.flatMap(({ notices }) => notices)) {
    if (notice.status === 'sending')
      Object.assign(notice, { status: 'failed', error: 'The run ended before it was delivered.' });
  }
}

/** The stock job: review, confirmation and action, with a case wherever a person is needed. Its result is its record. */
export async function countersignJob(start: JobStart): Promise<RunRecord> {
  const desk = await (start.settle ? settleJob(start, start.settle) : runJob(start));
  await awaitNotices(desk);
  Object.assign(desk.record, { endedAt: iso(Date.now()), draftSchema: undefined });
  return fitRecord(desk.record);
}
