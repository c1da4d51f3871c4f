/** Carries out several actions in order, and asks a person whenever one does not go through. */

import { CancellationScope, condition } from '@temporalio/workflow';
import { publish } from '../approval/publish.js';
import {
  callsOf,
  describeTurn,
  endingOf,
  mayStand,
  nextTurn,
  progressOf,
  resultsOf,
  type Turn,
  withCall,
} from '../core/acting/procedure.js';
import { holdsLocks } from '../core/approval/request.js';
import type { Called, GoAhead } from '../core/protocol/acting.js';
import type { ActionRecord, Decision, RequestRecord } from '../core/protocol/record.js';
import { withoutDetails } from '../core/record/entries.js';
import { only, valuesOf } from '../core/review/facts.js';
import { BOUNDS } from '../core/values/bounds.js';
import { sizeInBytes } from '../core/values/json.js';
import { attemptAction, look, tellKeepers } from './attempt.js';
import { askSettlers, withdrawQuestion } from './outcome.js';
import { end, type Phase, type Run } from './run.js';
import { seeThrough, whyStopped } from './see-through.js';

interface Progress {
  /** The latest. */
  goAhead: GoAhead;
  /** Set once a person has said to undo, with their signature if they gave one. */
  undoing?: { signature?: string };
  retriesLeft: number;
}

interface Stop {
  reason: string;
}

/** A call that was settled one way, and has since reported the other. */
function contradicted({ state, late }: Run): ActionRecord | undefined {
  return callsOf(state.record).find(
    (call) => !call.late && (late.get(call.startedAt)?.outcome ?? call.outcome) !== call.outcome,
  );
}

/** The action's own word outweighs a settlement. What follows from that is for a person to say. */
function heedLateResult(run: Run): Stop | undefined {
  const call = contradicted(run);
  const late = call && run.late.get(call.startedAt);
  if (!call || !late) return undefined;
  const reason = `${call.settledBy} settled ${describeTurn(call)} otherwise, but it has since reported: ${late.outcome.replace('_', ' ')}.`;
  Object.assign(
    run.state.record,
    withCall(run.state.record, { ...call, late, outcome: late.outcome, result: late.result }),
  );
  return { reason };
}

/** Takes a request that has been answered out of the lists. */
function showActing({ state, spec }: Run): void {
  Object.assign(state.record, { status: 'acting', reason: undefined });
  publish(state, spec.cases.approvers);
}

async function stopOf(run: Run, called: Called, more: Parameters<typeof seeThrough>[2]): Promise<Stop | undefined> {
  const { action, reason } = await seeThrough(run, called, more);
  return action.outcome === 'done' ? undefined : { reason: reason ?? 'It was not done.' };
}

async function takeTurn(run: Run, turn: Turn, progress: Progress): Promise<Stop | undefined> {
  const { record } = run.state;
  const more = {
    follows: { ...progress.goAhead, claim: record.claim },
    turn: {
      ...turn,
      results: resultsOf(record),
      rereads: !mayStand(record),
      undoSignature: progress.undoing?.signature,
    },
  };
  showActing(run);
  // The call enters the record only once it is over, and a slow one must not read as not started.
  record.actions = record.actions?.map((one) => (one.name === turn.name ? { ...one, status: 'started' } : one));
  const ended = await attemptAction(run, more);
  record.actions = progressOf(record);
  if (ended.is === 'lapsed') return { reason: `It was not called. ${whyStopped(ended)}` };
  progress.goAhead = ended.goAhead;
  return stopOf(run, ended, more);
}

async function askWhatNext(
  run: Run,
  turn: Turn | undefined,
  { reason }: Stop,
  progress: Progress,
): Promise<RequestRecord> {
  const { record } = run.state;
  showActing(run);
  const { facts = run.facts, tasks, problems } = await look(run, { follows: progress.goAhead });
  // A task is not run again here, so one whose facts have changed has no output for today.
  const fresh = Object.keys(facts).filter((step) => step !== run.spec.review.draft && !facts[step]?.stale);
  const today = valuesOf(only(facts, fresh));
  const allowed: Decision[] = [
    ...(turn && progress.retriesLeft > 0 ? ['retry' as const] : []),
    ...(turn ? ['skip' as const] : []),
    ...(!progress.undoing && nextTurn(record, true) ? ['undo' as const] : []),
    'reject',
    ...(holdsLocks(record.claim) ? ['release' as const] : []),
    'comment',
  ];
  const isUnread = problems.some(({ code }) => code === 'task_failed') || (tasks.length === 0 && problems.length > 0);
  const question = `The run has stopped${turn ? ` at ${describeTurn(turn)}` : ''}. ${endingOf(record).reason} What now?`;
  const subject = {
    kind: 'stopped' as const,
    question,
    reason: isUnread ? `${reason} Today's facts could not be read.` : reason,
    allowed,
    action: turn,
    details: isUnread ? undefined : today,
  };
  // Each stop holds all the facts, and a record has room for few copies of large ones.
  if (sizeInBytes(record.requests) > BOUNDS.valueBytes) record.requests = record.requests.map(withoutDetails);
  record.reason = question;
  const watching = new CancellationScope();
  watching
    .run(() => condition(() => contradicted(run) !== undefined).then(() => withdrawQuestion(run)))
    .catch(() => {});
  return askSettlers(run, subject, progress.goAhead.action.settlers).finally(() => watching.cancel());
}

function skip({ state: { record } }: Run, { name, undo }: Turn, { decidedBy = [], note }: RequestRecord): void {
  const mark = { [undo ? 'keptBy' : 'skippedBy']: decidedBy.join(', '), note };
  record.actions = record.actions?.map((action) => (action.name === name ? { ...action, ...mark } : action));
  record.actions = progressOf(record);
}

export async function endProcedure(run: Run): Promise<Phase> {
  const { record } = run.state;
  const { status, reason } = endingOf(record);
  record.actions = progressOf(record);
  const phase = end(run, status, reason);
  await tellKeepers(record.claim, mayStand(record) ? 'spent' : 'unspent');
  return phase;
}

/** Each pass does an action or an undo, or follows an answer that spends a retry, skips one or ends the run. */
export async function carryOutProcedure(run: Run, first: Called): Promise<Phase> {
  const { record } = run.state;
  const progress: Progress = { goAhead: first.goAhead, retriesLeft: BOUNDS.revisions };
  let stop = await stopOf(run, first, {});
  for (;;) {
    stop = heedLateResult(run) ?? stop;
    const turn = nextTurn(record, progress.undoing !== undefined);
    if (!stop && !turn) return endProcedure(run);
    if (!stop && turn) {
      stop = await takeTurn(run, turn, progress);
      continue;
    }
    const request = await askWhatNext(run, turn, stop as Stop, progress);
    if (request.decision === 'reject') return endProcedure(run);
    if (request.decision === 'retry') progress.retriesLeft--;
    if (request.decision === 'skip' && turn) skip(run, turn, request);
    if (request.decision === 'undo') progress.undoing = { signature: run.state.deciding?.signature };
    if (request.decision) stop = undefined;
  }
}
