import { CancellationScope, defineSignal, isCancellation, setHandler, workflowInfo } from '@temporalio/workflow';
import { publishEnding } from '../approval/publish.js';
import { answerQueries, newRunState, type RunState, takeAnswers } from '../approval/run-state.js';
import { callLocal, causeOf } from '../call-activity.js';
import { iso } from '../core/approval/request.js';
import { SIGNALS } from '../core/protocol/names.js';
import type { ActionRecord, LateResult, RunRecord } from '../core/protocol/record.js';
import type { JobStart } from '../core/protocol/start.js';
import { fitRecord, newRecord } from '../core/record/entries.js';
import { BOUNDS } from '../core/values/bounds.js';
import { isObject, shorten } from '../core/values/json.js';
import { normalise } from '../core/values/people.js';
import { currentRecord } from '../format-1/stored.js';
import { act, endWith } from './act.js';
import { tellKeepers } from './attempt.js';
import { handleCase } from './case.js';
import { confirmDraft } from './confirmation.js';
import { draft } from './drafting.js';
import { refuseInput, takeCall } from './guard.js';
import { announceEnd, awaitNotices, readNotifiers } from './notices.js';
import { awaitOutcome } from './outcome.js';
import { earlierRecord, mayBeRepeated } from './repeated-start.js';
import { end, newRun, type Phase, type Run, showJob } from './run.js';
import { verifiesFrom } from './signatures.js';

const PHASES: Record<Exclude<Phase, 'end'>, (run: Run) => Phase | Promise<Phase>> = {
  review: (run) => (run.spec.review.guard ? takeCall(run) : draft(run)),
  case: handleCase,
  confirm: confirmDraft,
  act,
};

function listenToWorkers(run: Run): Run {
  setHandler(defineSignal(SIGNALS.turn), () => void run.turns++, { description: 'A keeper has handed the run a lock' });
  const noteLate = (late: LateResult): void => {
    if (late?.outcome === 'done' || late?.outcome === 'not_done') run.late.set(late.startedAt, late);
  };
  setHandler(defineSignal<[LateResult]>(SIGNALS.late), noteLate, { description: 'The action has ended after all' });
  return run;
}

async function carryOut(state: RunState, { job, input, key }: JobStart): Promise<void> {
  const verifies = verifiesFrom();
  const {
    planned,
    parsed = input,
    invalid,
    ...spec
  } = await callLocal('countersignDescribeJob', { job, input, whole: true }, { summary: `${job}: check the input` });
  const run = listenToWorkers({ ...newRun(state, spec, parsed, key), planned });
  state.verifies = verifies(spec);
  state.record.input = parsed;
  showJob(run);
  // Every way back to an earlier phase spends a revision or a lapse, so this ends.
  for (let phase: Phase = invalid ? refuseInput(run, invalid) : 'review'; phase !== 'end'; )
    phase = await PHASES[phase](run);
}

async function runJob(start: JobStart): Promise<RunState> {
  const { workflowId, startTime } = workflowInfo();
  const { job, key, input } = start;
  const [requester, onBehalfOf] = [start.requester, start.onBehalfOf].map((name) =>
    typeof name === 'string' ? normalise(name) : undefined,
  );
  const state = newRunState(
    newRecord({ runId: workflowId, job, key, requester, onBehalfOf, input, startedAt: iso(startTime.getTime()) }),
  );
  const scope = new CancellationScope();
  let cancelledBy = '';
  takeAnswers(state);
  answerQueries(state);
  const earlier = mayBeRepeated() && (await earlierRecord(state.record));
  if (earlier) return Object.assign(state, { record: earlier });
  const work = scope.run(() => carryOut(state, start));
  const cancel = (sender: unknown): void => {
    if (isObject(sender) && typeof sender.by === 'string') cancelledBy ||= shorten(sender.by, BOUNDS.personLength);
    scope.cancel();
  };
  setHandler(defineSignal<[unknown]>(SIGNALS.cancel), cancel, {
    description: 'Cancels the run, unless its action has started',
  });
  try {
    await work;
  } catch (error) {
    // Once the action has started, a run that cannot say what happened must not read as one that can be restarted.
    if (state.record.action) throw error;
    if (isCancellation(error)) end({ state }, 'cancelled', cancelledBy ? `Cancelled by ${cancelledBy}.` : 'Cancelled.');
    else end({ state }, 'failed', causeOf(error).message);
  }
  return state;
}

/** Takes up a run that was terminated in mid-action, or whose action has belied its settlement. It asks what happened, and never acts. */
function settleJob(
  { job, input, key }: JobStart,
  { record, requestId }: NonNullable<JobStart['settle']>,
): Promise<RunState> {
  const verifies = verifiesFrom();
  const state = newRunState(currentRecord(record));
  answerQueries(state);
  return CancellationScope.nonCancellable(async () => {
    const spec = await callLocal('countersignDescribeJob', { job }, { summary: `${job}: read who settles outcomes` });
    const action = record.action as ActionRecord;
    // What was given back when it was settled as not done counts again.
    const counting = action.late?.outcome === 'done' ? tellKeepers(record.claim, 'keep') : undefined;
    const run = listenToWorkers(newRun(state, spec, input, key));
    state.verifies = verifies(spec);
    const settled = awaitOutcome(run, action, requestId);
    takeAnswers(state);
    await counting;
    await endWith(run, await settled);
    return state;
  });
}

/** The stock job: review, confirmation and action, with a case wherever a person is needed. Its result is its record. */
export async function countersignJob(start: JobStart): Promise<RunRecord> {
  const state = await (start.settle ? settleJob(start, start.settle) : runJob(start));
  // A repeated start returns the earlier record as it is.
  if (state.record.endedAt) return state.record;
  state.notifiers ??= await readNotifiers(start.job);
  announceEnd(state);
  await awaitNotices(state);
  publishEnding(state);
  Object.assign(state.record, { endedAt: iso(Date.now()), draftSchema: undefined });
  return fitRecord(state.record);
}
