/** The whole way from an approval to an action: lock, read, check, reserve, go-ahead, act. */

import { Context } from '@temporalio/activity';
import { describeTurn } from '../../workflows/core/acting/procedure.js';
import { describeFields } from '../../workflows/core/approval/judge.js';
import { iso } from '../../workflows/core/approval/request.js';
import type { ActionAttempt, AttemptEnd, GoAhead } from '../../workflows/core/protocol/acting.js';
import type { Call } from '../../workflows/core/protocol/activities.js';
import type { Sender } from '../../workflows/core/protocol/keeper.js';
import { earlierRunIdsOf } from '../../workflows/core/protocol/names.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { canonical, type Json } from '../../workflows/core/values/json.js';
import { actionOf, type JobAction } from '../definitions/actions.js';
import { misfitOf } from '../definitions/draft-schema.js';
import type { Job } from '../definitions/job.js';
import { hashOf } from '../definitions/job-input.js';
import { changed } from '../definitions/registry.js';
import { Heartbeats } from '../heartbeats.js';
import { messageOf } from '../secrets.js';
import { believedAttempt } from './believed-attempt.js';
import { callAction } from './call-action.js';
import { type Attempt, type Clearance, clearFirst, clearLater, lookOnly, stoppedBy } from './clearance.js';
import { getGoAhead } from './go-ahead.js';
import { problemOf } from './read-sources.js';
import type { Means, Services } from './services.js';

type Ready = Clearance & { action: JobAction; goAhead: GoAhead };

function senderOf(): Sender {
  const { workflowExecution, currentAttemptScheduledTimestampMs } = Context.current().info;
  return { runId: workflowExecution?.workflowId ?? '', sinceMs: currentAttemptScheduledTimestampMs };
}

const draftOf = ({ facts, spec }: ActionAttempt): Json => facts[spec.draft]?.value ?? null;

/** Today's code for what was approved. */
async function todaysAction(job: Job, attempt: Attempt): Promise<JobAction> {
  const { actions = [], turn, repeats } = attempt;
  if (!turn && canonical(actions) !== canonical(job.spec.actions ?? []))
    changed("The job's actions are no longer the approved ones.");
  const action = actionOf(job, turn) ?? changed(`The job no longer has ${describeTurn(turn ?? {})}.`);
  if (repeats && !action.idempotent) changed("The job's action is no longer safe to repeat.");
  const misfit = await misfitOf(job.steps.draft.output, draftOf(attempt));
  if (misfit.length === 0) return action;
  return changed(`The draft's schema has changed, and the approved draft no longer fits it. ${describeFields(misfit)}`);
}

/** From the key and not the run's id, so that a restart with the same arguments keeps it, unless that was undone. */
function idempotencyKeyOf(attempt: Attempt, name: string | undefined, earlierRuns: RunRecord[]): string {
  const own = [attempt.spec.job, attempt.key, draftOf(attempt)];
  const undone = earlierRuns.filter(({ actions }) =>
    actions?.some((one) => one.name === name && one.status === 'undone'),
  );
  return hashOf(name === undefined ? own : [...own, name, attempt.turn?.undo ?? false, undone.length]);
}

async function getReady(given: Attempt): Promise<AttemptEnd | Ready> {
  const job = given.registry.job(given.spec.job);
  const attempt = given.services.verifier && !given.looks ? believedAttempt(job, given) : given;
  const { router, services, sender, claim, key, votes, repeats, turn } = attempt;
  await router.ready();
  if (attempt.looks) return lookOnly(job, attempt);
  const action = await todaysAction(job, attempt);
  const earlierRuns = (await Promise.all(earlierRunIdsOf(sender.runId, key).map(services.readRun))).flatMap(
    (run) => run ?? [],
  );
  const cleared = await (turn && !turn.rereads ? clearLater(job, attempt) : clearFirst(job, attempt, earlierRuns));
  if (cleared.is !== 'cleared') return cleared;

  const name = turn?.name ?? attempt.actions?.[0]?.name;
  const goAhead: GoAhead = {
    action: {
      ...{
        outcome: 'started',
        name,
        undo: turn?.undo,
        approvedBy: votes.map(({ by }) => by),
        settlers: job.spec.cases.approvers,
      },
      ...{ recheck: cleared.tasks, startedAt: iso(Date.now()), ...repeats?.action },
      // Worked out here for a repeat too, since a key that the caller chose would make it a second action.
      idempotencyKey: idempotencyKeyOf(attempt, name, earlierRuns),
    },
    claim: claim.locks.length + claim.spends.length > 0 ? claim : undefined,
    idempotent: action.idempotent,
  };
  await getGoAhead(services, sender.runId, goAhead, cleared.freshUntilMs);
  return { ...cleared, action, goAhead };
}

function endOf(error: unknown): AttemptEnd {
  try {
    return stoppedBy([problemOf(error, 'review_failed')]);
  } catch {
    return { is: 'not_called', error: messageOf(error) };
  }
}

async function carryOut(attempt: Attempt): Promise<AttemptEnd> {
  const { services, sender, claim, repeats, follows, actions, turn } = attempt;
  // If this does not get through, the keeper learns the same from the run's record.
  const giveBack = (fate: 'spent' | 'unspent'): void =>
    void services.keepers.giveBack(sender, claim, fate).catch(() => {});

  const ready = await getReady(attempt).catch(endOf);
  if (ready.is !== 'cleared') {
    if (ready.is !== 'waiting' && !repeats && !follows) giveBack('unspent');
    return ready;
  }
  const { action, goAhead, facts, passed } = ready;
  const order = { runId: sender.runId, draft: draftOf(attempt), results: turn?.results ?? {}, goAhead };
  const end = await callAction(services, action, { ...order, isRepeat: repeats !== undefined });
  // With several actions, only the run knows when they are over.
  if (end.outcome !== 'unknown' && !actions) giveBack(end.outcome === 'done' ? 'spent' : 'unspent');
  return { is: 'called', goAhead, facts, passed, ...end };
}

/** It never throws, so that the run always learns whether the action was called. */
export function attemptAction(means: Means, call: ActionAttempt): Promise<AttemptEnd> {
  const attempt = { ...call, ...means, sender: senderOf(), claim: { locks: [], spends: [] } };
  return Heartbeats.current().during(() => carryOut(attempt));
}

export async function changeClaim({ keepers }: Services, { claim, fate }: Call<'countersignKeep'>): Promise<null> {
  const sender = senderOf();
  const terms = { lastsMs: 0, regardless: true };
  if (fate === 'keep') await Promise.all(claim.spends.map((spend) => keepers.reserve(sender, spend, terms)));
  else await keepers.giveBack(sender, claim, fate);
  return null;
}
