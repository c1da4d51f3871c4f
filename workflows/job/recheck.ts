import { callLocal, problemOf } from '../calls.js';
import type { Checked, LastLook, Reply } from '../core/calls.js';
import { changesBetween } from '../core/changes.js';
import { type Facts, factOf, markStale, only, sourceNames, valuesOf } from '../core/facts.js';
import { shorten } from '../core/json.js';
import { LIMITS } from '../core/limits.js';
import type { Problem, TaskRecord } from '../core/record.js';
import type { TaskSpec } from '../core/spec.js';
import { publish } from '../publish.js';
import { checkCall } from '../review-round.js';
import { runSteps, type StepsRun } from '../steps.js';
import { act } from './action.js';
import { adopt, nextRound, type Phase, type Run } from './run.js';

/** An action that starts later than this after the reads has the sources read once more, by its own activity. */
const FRESH_MS = 5000;
const LAST_LOOK_MS = 30_000;

const keepChanging = (sign: string): Problem => ({
  code: 'facts_keep_changing',
  message: `The facts keep changing: ${sign}.`,
  unfixable: true,
});

function describeChanges(before: Facts, after: Facts, steps: string[]): string {
  const changes = steps.flatMap((step) => changesBetween(before[step]?.value, after[step]?.value, [step]));
  const described = changes.map(
    ({ path, to }) => `${path.join('.')} is now ${shorten(JSON.stringify(to) ?? 'gone', 60)}`,
  );
  return shorten(described.join('; '), 1000);
}

async function checkAgain(
  { spec, input, key }: Run,
  facts: Facts,
  steps: TaskSpec[],
): Promise<Reply<'countersignRecheck'>> {
  const sources = steps.map(({ name }) => name);
  const call = { ...checkCall({ spec: spec.review, input, facts }), key, draftSchema: spec.draftSchema, sources };
  return callLocal('countersignRecheck', call, { summary: 'Check again before acting' }).catch((error: unknown) => ({
    passed: [],
    problems: [problemOf(error, 'review_failed')],
  }));
}

function lastLookAt(
  steps: TaskSpec[],
  { input, facts }: Run,
  tasks: TaskRecord[],
  readAtMs: number,
): Omit<LastLook, 'hashes'> {
  const readingMs = tasks.reduce((sum, { attempts }) => sum + (attempts.at(-1)?.durationMs ?? 0), 0);
  const sources = new Set(steps.map(({ name }) => name));
  const needed = steps.flatMap(({ needs }) => needs).filter((name) => !sources.has(name));
  return {
    afterMs: readAtMs + readingMs + FRESH_MS,
    timeoutMs: Math.ceil(2 * readingMs) + LAST_LOOK_MS,
    input,
    given: valuesOf(only(facts, needed)),
  };
}

function lapse(run: Run, { facts, tasks, changed }: StepsRun, { passed, problems, ruling }: Checked): Phase {
  const why =
    changed.length > 0
      ? `its facts changed: ${describeChanges(run.facts, facts, changed)}`
      : 'it did not pass the checks before the action';
  run.reason = `The approval lapsed and nothing was done, because ${why}.`;
  const restless = ++run.lapses > LIMITS.lapses ? [keepChanging(`${run.lapses} approvals have lapsed`)] : [];
  const { draft } = run.desk.record;
  const round = nextRound(run, 'recheck', { draft, tasks, passed, problems: [...problems, ...restless] });
  return adopt(run, [round], facts, ruling);
}

/** Reads the sources and runs the checks again, and acts only if what was approved still stands. */
export async function recheckAndAct(run: Run): Promise<Phase> {
  const { spec, input, desk } = run;
  const steps = spec.review.steps.filter(({ source, name }) => source && factOf(run.facts, name));
  const stale = markStale(run.facts, sourceNames(steps));
  for (let lateStarts = 1; ; lateStarts++) {
    if (steps.some(({ quick }) => !quick)) publish(desk);
    const readAtMs = Date.now();
    const read = await runSteps({ spec: spec.review, steps, input, facts: stale, label: 'before acting' });
    if (read.problems.length > 0) return lapse(run, read, { passed: [], problems: read.problems });
    const { action, ...checked } = await checkAgain(run, read.facts, steps);
    const stands = read.changed.length === 0 && checked.problems.every(({ code }) => run.overridden.includes(code));
    if (!stands || !action) return lapse(run, read, checked);

    const lastLook = { ...lastLookAt(steps, run, read.tasks, readAtMs), hashes: action.hashes };
    const phase = await act(run, action, read.tasks, lastLook);
    if (phase) return phase;
    if (lateStarts < LIMITS.lapses) continue;
    return lapse(run, read, {
      ...checked,
      problems: [keepChanging(`${lateStarts} last reads before the action differed or failed`)],
    });
  }
}
