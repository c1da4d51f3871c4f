/** Where a run goes when its approval did not hold just before the action. Nothing was done, and it holds no lock. */

import { lapsingChanges } from '../core/acting/standing.js';
import type { Lapse } from '../core/protocol/acting.js';
import type { Problem, Round } from '../core/protocol/record.js';
import { lapseOf } from '../core/record/hindsight.js';
import { type Facts, hashesOf } from '../core/review/facts.js';
import { BOUNDS } from '../core/values/bounds.js';
import { wordsFor } from '../core/values/change-words.js';
import { type Json, shorten } from '../core/values/json.js';
import { withMoneyAsText } from '../core/values/money.js';
import { format1WordsFor } from '../format-1/change-words.js';
import { rework } from './drafting.js';
import { adopt, nextRound, type Phase, type Run } from './run.js';

export const keepChanging = (sign: string): Problem => ({
  code: 'facts_keep_changing',
  message: `The facts keep changing: ${sign}.`,
  unfixable: true,
});

function describeChanges({ spec }: Run, before: Facts, after: Facts): string {
  const describe = spec.format === undefined ? format1WordsFor : wordsFor;
  const schemas = { ...spec.moneySchemas?.facts, [spec.review.draft]: spec.moneySchemas?.draft };
  const read = (facts: Facts, step: string): Json | undefined =>
    facts[step] && withMoneyAsText(schemas[step], facts[step].value);
  const changes = Object.keys(before).flatMap((step) => [
    ...describe(read(before, step), read(after, step), step),
    ...describe(hashesOf(before[step]), hashesOf(after[step]), 'the hash of the evidence'),
  ]);
  return shorten(changes.join('; '), 1000);
}

const lapsedBecause = (why: string): string => `The approval lapsed and nothing was done, because ${why}.`;

export function reasonOf({ obstacle, detail }: Lapse, changes = ''): string {
  if (obstacle === 'blocked') return 'It was stopped before its action, and nothing was done.';
  if (obstacle === 'automatic_limit') return `It needs approval, because of a limit on automatic runs. ${detail}`;
  if (obstacle === 'unsigned') return lapsedBecause('it was not signed with a key that the worker knows');
  if (obstacle === 'policy') return lapsedBecause("it does not meet today's policy");
  return lapsedBecause(changes ? `its facts changed: ${changes}` : 'it did not pass the checks before the action');
}

/** Or a card would go on saying "Approved". A run that 0.1.0 began has no such notice in its history. */
function announceLapse({ spec, state: { record }, announcers }: Run, round: Round): void {
  if (spec.format === undefined) return;
  for (const request of record.requests) {
    if (lapseOf(record, request) === round) announcers.get(request.id)?.(request.id, 'lapsed');
  }
}

export async function lapse(run: Run, found: Lapse): Promise<Phase> {
  const { facts: approved, shown = approved, votes } = run;
  const { obstacle, tasks, passed, ruling, today, facts = approved } = found;
  const { record } = run.state;
  record.status = 'working';
  run.reason = reasonOf(found, describeChanges(run, approved, facts));
  run.spec = { ...run.spec, ...today };
  if (obstacle === 'automatic_limit') run.personRequired = true;

  // 0.1.0 counted every lapse alike.
  const mayKeepVotes = obstacle === 'rework' && lapsingChanges(run.spec.review, approved, facts).length === 0;
  const kind = (votes.length > 0 && !mayKeepVotes) || run.spec.format === undefined ? 'lapses' : 'automaticLapses';
  const isRestless = ++run[kind] > BOUNDS[kind];
  const problems = [...found.problems, ...(isRestless ? [keepChanging(`${run[kind]} approvals have lapsed`)] : [])];
  const stopped = obstacle === 'blocked' || obstacle === 'automatic_limit' || undefined;
  const round = nextRound(run, 'recheck', {
    reason: run.reason,
    stopped,
    approvalStands: (mayKeepVotes && votes.length > 0 && !isRestless) || undefined,
    draft: record.draft,
    tasks,
    passed,
    problems,
  });
  const phase = adopt(run, [round], facts, ruling);
  if (obstacle !== 'rework' || isRestless) {
    announceLapse(run, round);
    return phase;
  }

  const reworked = await rework(run, votes.length > 0);
  run.reason = lapsedBecause(`its facts changed: ${describeChanges(run, approved, run.facts)}`);
  const isUnchanged = lapsingChanges(run.spec.review, approved, run.facts).length === 0;
  round.approvalStands = (votes.length > 0 && isUnchanged && run.problems.length === 0) || undefined;
  announceLapse(run, round);
  if (!round.approvalStands) return reworked;
  // Only sources that lapse nothing had changed, and all that rests on them came out as before.
  Object.assign(run, { votes, shown, reason: undefined });
  return 'act';
}
