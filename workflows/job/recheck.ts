import { publish } from '../approval/publish.js';
import type { Checked, LastLook } from '../core/protocol/activities.js';
import type { Problem, TaskRecord } from '../core/protocol/record.js';
import type { TaskSpec } from '../core/protocol/spec.js';
import { type Facts, only, valuesOf } from '../core/review/facts.js';
import { reread, sourcesRead } from '../core/review/reread.js';
import type { StepsRun } from '../core/review/steps.js';
import { BOUNDS } from '../core/values/bounds.js';
import { changesBetween } from '../core/values/changes.js';
import { shorten } from '../core/values/json.js';
import { executorFor } from '../review/run-ahead.js';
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
  const restless = ++run.lapses > BOUNDS.lapses ? [keepChanging(`${run.lapses} approvals have lapsed`)] : [];
  const { draft } = run.state.record;
  const round = nextRound(run, 'recheck', { draft, tasks, passed, problems: [...problems, ...restless] });
  return adopt(run, [round], facts, ruling);
}

/** Reads the sources and runs the checks again, and acts only if what was approved still stands. */
export async function recheckAndAct(run: Run): Promise<Phase> {
  const { spec, input, facts, key, state } = run;
  const start = { spec: spec.review, input, facts, key, draftSchema: spec.draftSchema };
  const steps = sourcesRead(start);
  // One write serves the reads and the action. If the run is terminated, its history says which of them it was in.
  publish(state, spec.cases.approvers);
  for (let lateStarts = 1; ; lateStarts++) {
    const readAtMs = Date.now();
    const executor = await executorFor(
      steps,
      { reread: start },
      'Read the quick sources and check again before acting',
    );
    const { read, action, ...checked } = await reread(executor, start);
    const stands = read.changed.length === 0 && checked.problems.every(({ code }) => run.overridden.includes(code));
    if (!stands || !action) return lapse(run, read, checked);

    const lastLook = { ...lastLookAt(steps, run, read.tasks, readAtMs), hashes: action.hashes };
    const phase = await act(run, action, read.tasks, lastLook);
    if (phase) return phase;
    if (lateStarts < BOUNDS.lapses) continue;
    return lapse(run, read, {
      ...checked,
      problems: [keepChanging(`${lateStarts} last reads before the action differed or failed`)],
    });
  }
}
