import { callLocal, problemOf } from '../calls.js';
import type { Reply } from '../core/calls.js';
import { changesBetween } from '../core/changes.js';
import { type Facts, factOf, markStale } from '../core/facts.js';
import { shorten } from '../core/json.js';
import { LIMITS } from '../core/limits.js';
import type { Problem } from '../core/record.js';
import { publish } from '../publish.js';
import { checkCall } from '../review-round.js';
import { runSteps } from '../steps.js';
import { act } from './action.js';
import { adopt, nextRound, type Phase, type Run } from './run.js';

function describeChanges(before: Facts, after: Facts, steps: string[]): string {
  const changes = steps.flatMap((step) => changesBetween(before[step]?.value, after[step]?.value, [step]));
  const described = changes.map(
    ({ path, to }) => `${path.join('.')} is now ${shorten(JSON.stringify(to) ?? 'gone', 60)}`,
  );
  return shorten(described.join('; '), 1000);
}

async function checkAgain({ spec, input, key }: Run, facts: Facts): Promise<Reply<'countersignRecheck'>> {
  const call = { ...checkCall({ spec: spec.review, input, facts }), key, draftSchema: spec.draftSchema };
  return callLocal('countersignRecheck', call, { summary: 'Check again before acting' }).catch((error: unknown) => ({
    passed: [],
    problems: [problemOf(error, 'review_failed')],
  }));
}

/** Reads the sources and runs the checks again, and acts only if what was approved still stands. */
export async function recheckAndAct(run: Run): Promise<Phase> {
  const {
    spec: { review },
    input,
    desk,
  } = run;
  const steps = review.steps.filter(({ source, name }) => source && factOf(run.facts, name));
  if (steps.some(({ quick }) => !quick)) publish(desk);
  const stale = markStale(
    run.facts,
    steps.map(({ name }) => name),
  );
  const { facts, tasks, changed, ...read } = await runSteps({
    spec: review,
    steps,
    input,
    facts: stale,
    label: 'before acting',
  });
  const checked = read.problems.length > 0 ? { passed: [], problems: read.problems } : await checkAgain(run, facts);
  const stands = changed.length === 0 && checked.problems.every(({ code }) => run.overridden.includes(code));
  if (stands && checked.action) return act(run, checked.action, tasks);

  const why =
    changed.length > 0
      ? `its facts changed: ${describeChanges(run.facts, facts, changed)}`
      : 'it did not pass the checks before the action';
  run.reason = `The approval lapsed and nothing was done, because ${why}.`;
  const restless: Problem = {
    code: 'facts_keep_changing',
    message: `The facts changed after ${++run.lapses} approvals.`,
    unfixable: true,
  };
  const problems = checked.problems.length === 0 && run.lapses > LIMITS.lapses ? [restless] : checked.problems;
  const round = nextRound(run, 'recheck', { draft: desk.record.draft, tasks, passed: checked.passed, problems });
  return adopt(run, [round], facts, checked.ruling);
}
