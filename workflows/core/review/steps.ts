import type { Assignments, Feedback } from '../protocol/activities.js';
import type { Problem, TaskRecord } from '../protocol/record.js';
import type { ReviewSpec, TaskSpec } from '../protocol/spec.js';
import type { Failure, Outcome } from '../routing/outcome.js';
import { BOUNDS } from '../values/bounds.js';
import { type Json, sizeInBytes } from '../values/json.js';
import { costOf, outcomeOf } from './attempts.js';
import type { Executor } from './executor.js';
import { bytesOf, differs, type Fact, type Facts, factOf, markStale, only, valuesOf } from './facts.js';
import { longestPathFirst } from './step-order.js';
import { attemptTask, type TaskRun } from './task.js';

/** The activities that one workflow task schedules travel in one gRPC message of at most 4 MiB. */
const MOST_BYTES_IN_FLIGHT = 2 * 1024 * 1024;

export interface StepsOrder extends Partial<Assignments> {
  spec: ReviewSpec;
  /** In dependency order. One whose fact is there and not stale is reused. */
  steps: TaskSpec[];
  input: Json;
  facts: Facts;
  label: string;
  feedback?: Feedback;
  faulted?: Record<string, Failure[]>;
  budgetLeft?: number;
  /** What the review holds already beside the facts: earlier drafts. */
  otherBytes?: number;
}

export interface StepsRun {
  facts: Facts;
  tasks: TaskRecord[];
  /** Not yet reported: the review says whether they were successes. */
  successes: Outcome[];
  problems: Problem[];
  /** The steps whose output is not what it was. */
  changed: string[];
}

function tooLarge(step: string, { agent = 'An agent', bytes }: Fact, total: number): Problem {
  const message =
    `${agent} returned ${bytes} bytes for "${step}". That brings the review's data to ${total} bytes, ` +
    `over the limit of ${BOUNDS.reviewBytes}. Return references to large things, not the things.`;
  return { code: 'too_large', message, step, unfixable: true };
}

/** Runs steps side by side, each as soon as what it needs is there. After a failure, no further step starts. */
export async function runSteps(executor: Executor, order: StepsOrder): Promise<StepsRun> {
  const { spec, steps, input, label, feedback, faulted = {}, choices = {}, expectedMs = {} } = order;
  const run: StepsRun = { facts: { ...order.facts }, tasks: [], successes: [], problems: [], changed: [] };
  const byName = new Map(steps.map((step) => [step.name, step]));
  const priority = steps.length > spec.concurrency ? longestPathFirst(steps, expectedMs) : [...byName.keys()];
  const waiting = new Set(priority.map((name) => byName.get(name) as TaskSpec));
  const unfinished = new Set(byName.keys());
  const running = new Set<Promise<void>>();
  const sharedBytes = steps.length > 1 ? sizeInBytes([input, feedback?.problems]) : 0;
  let bytesInFlight = 0;
  let heldBytes = bytesOf(run.facts) + (order.otherBytes ?? 0);
  let budgetLeft = order.budgetLeft;

  const faultedOf = (step: string): Failure[] => (Object.hasOwn(faulted, step) && faulted[step]) || [];

  function finish({ name, source }: TaskSpec, { record, ...result }: TaskRun): void {
    run.tasks.push(record);
    if (budgetLeft !== undefined) budgetLeft -= costOf(record.attempts);
    if ('problem' in result) return void run.problems.push(result.problem);
    const old = factOf(run.facts, name);
    heldBytes += result.fact.bytes - (old?.bytes ?? 0);
    if (heldBytes > BOUNDS.reviewBytes) return void run.problems.push(tooLarge(name, result.fact, heldBytes));
    if (differs(old, result.fact)) {
      run.changed.push(name);
      const dependants = spec.steps.filter(({ needs }) => needs.includes(name)).map((step) => step.name);
      run.facts = markStale(run.facts, dependants);
    }
    run.facts[name] = result.fact;
    const success = source ? undefined : outcomeOf(record, faultedOf(name));
    if (success) run.successes.push(result.fact.agent === undefined ? { ...success, helped: true } : success);
    unfinished.delete(name);
  }

  function start(step: TaskSpec, needs: Facts, bytes: number): void {
    bytesInFlight += bytes;
    const { name, source } = step;
    const task = attemptTask(executor, step, {
      ...{ job: spec.job, input, needs: valuesOf(needs), label, budgetLeft, reviewed: !source },
      feedback: name === spec.draft ? feedback : feedback && { problems: feedback.problems, notes: feedback.notes },
      faulted: faultedOf(name),
      choice: Object.hasOwn(choices, name) ? choices[name] : undefined,
    }).then((result) => {
      running.delete(task);
      bytesInFlight -= bytes;
      finish(step, result);
    });
    // A cancellation rejects every step at once, and only the first rejection is awaited.
    task.catch(() => {});
    running.add(task);
  }

  /** Says whether a reused step may have made others ready. */
  function startReady(): boolean {
    let reused = false;
    for (const step of waiting) {
      if (running.size >= spec.concurrency) break;
      if (step.needs.some((need) => unfinished.has(need))) continue;
      const fact = factOf(run.facts, step.name);
      if (fact && !fact.stale) {
        unfinished.delete(step.name);
        reused = true;
      } else {
        const needs = only(run.facts, step.needs);
        const bytes = sharedBytes + bytesOf(needs);
        if (running.size > 0 && bytesInFlight + bytes > MOST_BYTES_IN_FLIGHT) break;
        start(step, needs, bytes);
      }
      waiting.delete(step);
    }
    return reused;
  }

  for (;;) {
    if (run.problems.length === 0 && startReady()) continue;
    if (running.size === 0) return run;
    await Promise.race(running);
  }
}
