/** What a worker does for the keepers beside acting. */

import { fateOf } from '../../workflows/core/acting/abandoned.js';
import { describeConflict } from '../../workflows/core/acting/claim.js';
import { sameRule } from '../../workflows/core/acting/keep.js';
import type { ClaimFate, LimitRule } from '../../workflows/core/protocol/keeper.js';
import { invalid } from '../definitions/checking.js';
import type { Job } from '../definitions/job.js';
import { hasLock } from './claim.js';
import type { Services } from './services.js';

export const needsKeepers = (job: Job): boolean => hasLock(job) || job.limits.length > 0;

/** The limits that have a name of their own, which other jobs may share. Two definitions of one are refused. */
export function sharedLimits(jobs: Job[]): LimitRule[] {
  const rules = jobs
    .flatMap(({ limits }) => limits.map(({ rule }) => rule))
    .filter(({ limit }) => !limit.includes('/'));
  for (const rule of rules) {
    const rival = rules.find((other) => other.limit === rule.limit && !sameRule(other, rule));
    if (rival) invalid(describeConflict(rule, rival));
  }
  return rules;
}

export const keeperActivities = ({
  readRun,
}: Services): { countersignInspect(holder: { runId: string }): Promise<ClaimFate> } => ({
  countersignInspect: async ({ runId }) => fateOf(await readRun(runId)),
});
