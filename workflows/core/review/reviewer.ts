import type { Checked } from '../protocol/activities.js';
import type { TaskRecord } from '../protocol/record.js';
import type { ReviewSpec, TaskSpec } from '../protocol/spec.js';
import { type Json, shorten } from '../values/json.js';
import type { Executor } from './executor.js';
import { type Facts, valuesOf } from './facts.js';
import { attemptTask } from './task.js';

interface Verdicts {
  verdicts: { criterion: string; passed: boolean; reason: string }[];
}

/** Asks the job's reviewer about its criteria. It can add problems to those of the checks, and never remove one. */
export async function askReviewer(
  executor: Executor,
  spec: ReviewSpec,
  reviewer: TaskSpec,
  { facts, ...order }: { input: Json; facts: Facts; label: string; budgetLeft?: number },
): Promise<Omit<Checked, 'ruling'> & { task: TaskRecord }> {
  const run = await attemptTask(executor, reviewer, {
    ...order,
    job: spec.job,
    needs: valuesOf(facts),
    faulted: [],
    reviewed: false,
  });
  if ('problem' in run) return { task: run.record, passed: [], problems: [run.problem] };
  const { verdicts } = run.fact.value as unknown as Verdicts;
  const saidOf = (name: string): Verdicts['verdicts'][number] | undefined =>
    verdicts.find(({ criterion }) => criterion === name);
  return {
    task: run.record,
    passed: spec.criteria.filter((name) => saidOf(name)?.passed),
    problems: spec.criteria
      .filter((name) => !saidOf(name)?.passed)
      .map((code) => ({ code, message: shorten(saidOf(code)?.reason ?? 'Not judged.', 500), step: spec.draft })),
  };
}
