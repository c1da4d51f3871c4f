/** The whole way from an approval to the action: lock, read, check, reserve, go-ahead, act. */

import { Context } from '@temporalio/activity';
import { limitProblem } from '../../workflows/core/acting/claim.js';
import { describeFields } from '../../workflows/core/approval/judge.js';
import { iso } from '../../workflows/core/approval/request.js';
import type { ActionAttempt, AttemptEnd, GoAhead, Lapse } from '../../workflows/core/protocol/acting.js';
import type { Call } from '../../workflows/core/protocol/activities.js';
import type { Sender } from '../../workflows/core/protocol/keeper.js';
import { earlierRunIdsOf } from '../../workflows/core/protocol/names.js';
import type { Claim, Problem } from '../../workflows/core/protocol/record.js';
import { checkCall } from '../../workflows/core/review/round.js';
import { canonical, type Json } from '../../workflows/core/values/json.js';
import type { JobAction } from '../definitions/acting-options.js';
import { misfitOf } from '../definitions/draft-schema.js';
import type { Job } from '../definitions/job.js';
import { hashOf } from '../definitions/job-input.js';
import { changed, type Registry } from '../definitions/registry.js';
import { Heartbeats } from '../heartbeats.js';
import type { Router } from '../routing/router.js';
import { messageOf } from '../secrets.js';
import { callAction } from './call-action.js';
import { locksOf, spendsOf } from './claim.js';
import { getGoAhead } from './go-ahead.js';
import { problemOf, readSources } from './read-sources.js';
import { type Recheck, recheck } from './recheck.js';
import type { Services } from './services.js';

/** The action starts within this time of the last read, or the sources are read again. */
const FRESH_MS = 5000;

export interface Means {
  registry: Registry;
  router: Router;
  services: Services;
}

interface Attempt extends ActionAttempt, Means {
  sender: Sender;
  /** All that the keepers may have been asked for so far. */
  claim: Claim;
}

type Cleared = { is: 'cleared'; action: JobAction; goAhead: GoAhead } & Pick<Recheck, 'facts'>;

const NOTHING_FOUND = { tasks: [], passed: [], problems: [] };

const stoppedBy = (problems: Problem[], found: Recheck = NOTHING_FOUND): Lapse => ({
  ...{ ...found, is: 'lapsed', obstacle: 'checks' },
  problems,
});

export function senderOf(): Sender {
  const { workflowExecution, currentAttemptScheduledTimestampMs } = Context.current().info;
  return { runId: workflowExecution?.workflowId ?? '', sinceMs: currentAttemptScheduledTimestampMs };
}

const draftOf = ({ facts, spec }: ActionAttempt): Json => facts[spec.draft]?.value ?? null;

async function actionOf(job: Job, attempt: Attempt): Promise<JobAction> {
  const action = job.action ?? changed('The job no longer has an action.');
  if (attempt.repeats && !action.idempotent) changed("The job's action is no longer safe to repeat.");
  const misfit = await misfitOf(job.steps.draft.output, draftOf(attempt));
  if (misfit.length === 0) return action;
  return changed(`The draft's schema has changed, and the approved draft no longer fits it. ${describeFields(misfit)}`);
}

async function takeLocks(job: Job, attempt: Attempt): Promise<AttemptEnd | undefined> {
  const { services, sender, claim, held, repeats } = attempt;
  claim.locks = repeats?.claim?.locks ?? (await locksOf(job, checkCall(attempt)));
  // Locks that a deploy has renamed would be held out of their order.
  if (held && canonical(held.locks) !== canonical(claim.locks)) await services.keepers.giveBack(sender, held, 'unlock');
  for (const lock of claim.locks) {
    const reply = await services.keepers.lock(sender, lock);
    if (reply.is === 'held') return { is: 'waiting', held: claim, lock, runId: reply.by };
    if (reply.is !== 'ok') throw new Error(`The keeper of the lock is ${reply.is}.`);
  }
  return undefined;
}

async function reserve(
  { services, sender, claim, repeats }: Attempt,
  found: Recheck,
  lastsMs: number,
): Promise<Lapse | undefined> {
  const terms = { lastsMs, regardless: repeats !== undefined };
  const replies = await Promise.all(
    claim.spends.map(async (spend) => ({ spend, reply: await services.keepers.reserve(sender, spend, terms) })),
  );
  if (replies.some(({ reply }) => reply.is === 'superseded')) throw new Error('A later attempt has taken over.');
  const refusals = replies.filter(({ reply }) => reply.is !== 'ok');
  if (refusals.length === 0) return undefined;
  const hard = refusals.filter(({ spend, reply }) => !spend.rule.onlyAuto || reply.is === 'conflict');
  const problems = (hard.length > 0 ? hard : refusals).map(({ spend, reply }) => limitProblem(spend, reply));
  if (hard.length > 0) return { ...stoppedBy(problems, found), obstacle: 'limit' };
  return { ...stoppedBy([], found), obstacle: 'automatic_limit', detail: problems[0]?.message };
}

/** A restart rests on the word that the key's earlier runs did nothing, which a late result can overturn. */
async function earlierActions({ services, sender, key }: Attempt): Promise<Problem[]> {
  const earlier = await Promise.all(earlierRunIdsOf(sender.runId, key).map(services.readRun));
  return earlier.flatMap((record) => {
    if (!record?.action || record.action.outcome === 'not_done') return [];
    const message = `The action of ${record.runId}, which has this key, has reported success after all.`;
    return [{ code: 'acted_before', message, unfixable: true }];
  });
}

async function clear(attempt: Attempt): Promise<AttemptEnd | Cleared> {
  const { registry, router, services, sender, claim, spec, input, key, votes, settlers, repeats } = attempt;
  const job = registry.job(spec.job);
  const action = await actionOf(job, attempt);
  await router.ready();
  const waiting = await takeLocks(job, attempt);
  if (waiting) return waiting;

  const read = await readSources(registry, router, attempt);
  const freshUntilMs = Date.now() + FRESH_MS;
  const found = await recheck(job, attempt, read);
  if (found.obstacle) return { ...found, is: 'lapsed', obstacle: found.obstacle };
  const fresh = checkCall({ spec, input, facts: read.facts });
  if (found.facts && !repeats && canonical(await locksOf(job, fresh)) !== canonical(claim.locks)) {
    return { ...found, is: 'lapsed', obstacle: 'facts' };
  }
  const acted = repeats ? [] : await earlierActions(attempt);
  if (acted.length > 0) return stoppedBy(acted, found);

  claim.spends = repeats?.claim?.spends ?? (await spendsOf(job, fresh, votes.length === 0));
  const overLimit = await reserve(attempt, found, FRESH_MS + action.timeoutMs);
  if (overLimit) return overLimit;

  const goAhead: GoAhead = {
    action: repeats?.action ?? {
      outcome: 'started',
      // From the key and not the run's id, so that a restart with the same arguments keeps it.
      idempotencyKey: hashOf([job.name, key, draftOf(attempt)]),
      ...{ approvedBy: votes.map(({ by }) => by), settlers, recheck: found.tasks, startedAt: iso(Date.now()) },
    },
    claim: claim.locks.length + claim.spends.length > 0 ? claim : undefined,
    idempotent: action.idempotent,
  };
  await getGoAhead(services, sender.runId, goAhead, freshUntilMs);
  return { is: 'cleared', action, goAhead, facts: found.facts };
}

function endOf(error: unknown): AttemptEnd {
  try {
    return stoppedBy([problemOf(error, 'review_failed')]);
  } catch {
    return { is: 'not_called', error: messageOf(error) };
  }
}

async function carryOut(attempt: Attempt): Promise<AttemptEnd> {
  const { services, sender, claim, repeats } = attempt;
  // If this does not get through, the keeper learns the same from the run's record.
  const giveBack = (fate: 'spent' | 'unspent'): Promise<void> =>
    services.keepers.giveBack(sender, claim, fate).catch(() => {});

  const cleared = await clear(attempt).catch(endOf);
  if (cleared.is !== 'cleared') {
    if (cleared.is !== 'waiting' && !repeats) void giveBack('unspent');
    return cleared;
  }
  const { action, goAhead, facts } = cleared;
  const order = { runId: sender.runId, draft: draftOf(attempt), goAhead, isRepeat: repeats !== undefined };
  const end = await callAction(services, action, order);
  if (end.outcome !== 'unknown') void giveBack(end.outcome === 'done' ? 'spent' : 'unspent');
  return { is: 'called', goAhead, facts, ...end };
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
