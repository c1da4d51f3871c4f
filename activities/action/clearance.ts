/** All that must hold before a run's first action: lock, read, check, reserve. */

import { limitProblem } from '../../workflows/core/acting/claim.js';
import { mayStand } from '../../workflows/core/acting/procedure.js';
import type { ActionAttempt, AttemptEnd, Lapse } from '../../workflows/core/protocol/acting.js';
import type { Sender } from '../../workflows/core/protocol/keeper.js';
import type { Claim, Problem, RunRecord } from '../../workflows/core/protocol/record.js';
import { checkCall } from '../../workflows/core/review/round.js';
import { canonical } from '../../workflows/core/values/json.js';
import type { Job } from '../definitions/job.js';
import { locksOf, spendsOf } from './claim.js';
import { readSources } from './read-sources.js';
import { checkApproval, type Recheck, recheck } from './recheck.js';
import type { Means } from './services.js';

/** The action starts within this time of the last read, or the sources are read again. */
export const FRESH_MS = 5000;

export interface Attempt extends ActionAttempt, Means {
  sender: Sender;
  /** All that the keepers may have been asked for so far. */
  claim: Claim;
}

export type Clearance = Recheck & { is: 'cleared'; freshUntilMs: number };

const NOTHING_FOUND = { tasks: [], passed: [], problems: [] };

export const stoppedBy = (problems: Problem[], found: Recheck = NOTHING_FOUND): Lapse => ({
  ...{ ...found, is: 'lapsed', obstacle: 'checks' },
  problems,
});

/** Reads and checks, with no lock and no action. */
export async function lookOnly(job: Job, attempt: Attempt): Promise<Lapse> {
  const found = await recheck(job, attempt, await readSources(attempt.registry, attempt.router, attempt));
  return { ...found, is: 'lapsed', obstacle: found.obstacle ?? 'facts' };
}

async function takeLocks({
  services,
  sender,
  claim,
  follows,
  held = follows?.claim,
}: Attempt): Promise<AttemptEnd | undefined> {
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
  job: Job,
  { services, sender, claim, repeats }: Attempt,
  found: Recheck,
): Promise<Lapse | undefined> {
  const lastsMs = job.actions.reduce((sum, { timeoutMs }) => sum + timeoutMs, FRESH_MS);
  const terms = { lastsMs, regardless: repeats !== undefined };
  const replies = await Promise.all(
    claim.spends.map(async (spend) => ({ spend, reply: await services.keepers.reserve(sender, spend, terms) })),
  );
  if (replies.some(({ reply }) => reply.is === 'superseded')) throw new Error('A later attempt has taken over.');
  const refusals = replies.filter(({ reply }) => reply.is !== 'ok');
  if (refusals.length === 0) return undefined;
  const hard = refusals.filter(({ spend, reply }) => !spend.rule.onlyAuto || reply.is === 'conflict');
  const problems = (hard.length > 0 ? hard : refusals).map(({ spend, reply }) => limitProblem(spend, reply));
  if (hard.length > 0) return { ...stoppedBy(problems, found), obstacle: 'blocked' };
  return { ...stoppedBy([], found), obstacle: 'automatic_limit', detail: problems[0]?.message };
}

/** A restart rests on the word that the key's earlier runs left nothing, which a late result can overturn. */
const actedBefore = ({ runId }: RunRecord): Problem => ({
  code: 'acted_before',
  message: `The action of ${runId}, which has this key, has reported success after all.`,
  unfixable: true,
});

/** For any action of a run in which nothing stands yet. A repeat keeps what its first call claimed. */
export async function clearFirst(
  job: Job,
  attempt: Attempt,
  earlierRuns: RunRecord[],
): Promise<AttemptEnd | Clearance> {
  const { registry, router, claim, spec, input, facts, votes, repeats } = attempt;
  try {
    Object.assign(claim, repeats?.claim ?? { locks: await locksOf(job, checkCall(attempt)) });
  } catch (error) {
    // A guard's lock may be named after a fact, and then the facts come first.
    if (spec.steps.some(({ name }) => spec.guard && !Object.hasOwn(facts, name))) return lookOnly(job, attempt);
    throw error;
  }
  const waiting = await takeLocks(attempt);
  if (waiting) return waiting;

  const read = await readSources(registry, router, attempt);
  const freshUntilMs = Date.now() + FRESH_MS;
  const found = await recheck(job, attempt, read);
  if (found.obstacle) return { ...found, is: 'lapsed', obstacle: found.obstacle };
  const fresh = checkCall({ spec, input, facts: read.facts });
  if (!repeats) {
    const isOtherLock = found.facts && canonical(await locksOf(job, fresh)) !== canonical(claim.locks);
    if (isOtherLock) return { ...found, is: 'lapsed', obstacle: 'facts' };
    if (earlierRuns.some(mayStand))
      return { ...stoppedBy(earlierRuns.filter(mayStand).map(actedBefore), found), obstacle: 'blocked' };
  }
  if (!repeats?.claim) claim.spends = await spendsOf(job, fresh, votes.length === 0);
  return (await reserve(job, attempt, found)) ?? { ...found, is: 'cleared', freshUntilMs };
}

/** A later action, or an undo. The earlier ones have changed the facts, and the run holds its locks still. */
export async function clearLater(job: Job, attempt: Attempt): Promise<Lapse | Clearance> {
  const { claim, follows, repeats, turn, votes } = attempt;
  Object.assign(claim, (repeats ?? follows)?.claim);
  const obstacle = await checkApproval(job, attempt);
  if (obstacle) return { ...NOTHING_FOUND, is: 'lapsed', obstacle };
  // A stop can outlast a limit's period, and others may have taken the room since.
  if (!turn?.undo && !repeats) claim.spends = await spendsOf(job, checkCall(attempt), votes.length === 0);
  const overLimit = turn?.undo ? undefined : await reserve(job, attempt, NOTHING_FOUND);
  return overLimit ?? { ...NOTHING_FOUND, is: 'cleared', freshUntilMs: Date.now() + FRESH_MS };
}
