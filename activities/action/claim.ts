import { jobLock, lockNames, sharedName } from '../../workflows/core/acting/claim.js';
import { type CheckCall, FAILURES } from '../../workflows/core/protocol/activities.js';
import type { Claim, Spend } from '../../workflows/core/protocol/record.js';
import { refuse } from '../../workflows/core/values/options.js';
import type { JobLimit } from '../definitions/acting-options.js';
import type { Job } from '../definitions/job.js';
import { failure } from '../failure.js';
import { callPure } from '../review/call-pure.js';
import { findingsOf } from '../review/checks.js';
import { messageOf } from '../secrets.js';

type Findings = Record<string, unknown>;

async function calling<Result>(option: string, call: () => Promise<Result>): Promise<Result> {
  try {
    return await callPure(call);
  } catch (error) {
    throw failure({ message: `The job's ${option} failed. ${messageOf(error)}`, type: FAILURES.policy });
  }
}

/** A job with nothing to read has nothing that another run could change under it. */
export const hasLock = ({ lock, spec, actions }: Job): boolean =>
  actions.length > 0 && (lock === undefined ? spec.review.steps.some(({ source }) => source) : lock !== false);

export async function locksOf(job: Job, call: CheckCall): Promise<Claim['locks']> {
  const { lock, name } = job;
  if (!lock) return hasLock(job) ? [jobLock(name)] : [];
  const findings = await findingsOf(job, call);
  return calling('lock', async () => lockNames(await lock(findings)));
}

async function spendOf({ rule, amount: amountOf, by: byOf }: JobLimit, findings: Findings): Promise<Spend> {
  const amount: unknown = amountOf ? await amountOf(findings) : 1;
  // A negative amount would make room for others.
  if (typeof amount !== 'number' || !(amount >= 0 && amount <= Number.MAX_SAFE_INTEGER)) {
    return refuse('Its amount', 'a number of 0 or more', amount);
  }
  return { rule, amount, by: byOf && sharedName('The value of by', await byOf(findings)) };
}

export async function spendsOf(job: Job, call: CheckCall, isAutomatic: boolean): Promise<Spend[]> {
  const covering = job.limits.filter(({ rule }) => isAutomatic || !rule.onlyAuto);
  const findings = covering.length > 0 ? await findingsOf(job, call) : {};
  return Promise.all(covering.map((limit) => calling(`limit "${limit.rule.limit}"`, () => spendOf(limit, findings))));
}
