import { ApplicationFailure, sleep, TimeoutFailure } from '@temporalio/workflow';
import { callLocal, callRemote, causeOf, isFailureOf, problemOf, TIMEOUT_SLACK_MS } from './calls.js';
import { attemptsLeft, backoffBefore, costOf, taskFailure, withLost } from './core/attempts.js';
import { FAILURES, type Reply, type TaskCall } from './core/calls.js';
import type { Fact } from './core/facts.js';
import type { Json } from './core/json.js';
import { shorten } from './core/json.js';
import { LIMITS } from './core/limits.js';
import type { Choice } from './core/outcome.js';
import type { Attempt, Problem, TaskRecord } from './core/record.js';
import type { TaskSpec } from './core/spec.js';

export interface TaskOrder
  extends Pick<TaskCall, 'job' | 'input' | 'needs' | 'feedback' | 'faulted' | 'budgetLeft' | 'reviewed'> {
  /** The first agent, where a worker has chosen it already. */
  choice?: Choice;
  /** Where in the run this is, for the Web UI. */
  label?: string;
}

export type TaskRun = { record: TaskRecord } & ({ fact: Fact } | { problem: Problem });

function overBudget(step: string): Problem {
  return { code: 'budget_spent', message: `The run's budget was spent before "${step}" was done.`, unfixable: true };
}

function attemptsIn(cause: Error, agent: string, allowed: number): Attempt[] | undefined {
  if (isFailureOf(cause, FAILURES.attempt)) return cause.details?.[0] as Attempt[];
  if (isFailureOf(cause, FAILURES.changed)) return undefined;
  const carried = cause instanceof TimeoutFailure ? (cause.lastHeartbeatDetails as Attempt[] | undefined) : undefined;
  return withLost(carried ?? [], agent, allowed);
}

/** One agent's turn: an activity that Temporal retries, or for a quick task a single local attempt. */
async function takeTurn(spec: TaskSpec, call: TaskCall, summary: string): Promise<Partial<Reply<'countersignTask'>>> {
  // A local activity has no heartbeat to carry earlier attempts in, so each attempt is recorded on its own.
  const maximumAttempts = spec.quick ? 1 : attemptsLeft(call.before, call.agent, spec.maxAttempts);
  const options = {
    summary: shorten(summary, 130),
    startToCloseTimeout: spec.timeoutMs + TIMEOUT_SLACK_MS,
    retry: { maximumAttempts, initialInterval: spec.backoffMs },
  };
  try {
    return await (spec.quick ? callLocal : callRemote)('countersignTask', call, options);
  } catch (error) {
    const attempts = attemptsIn(causeOf(error), call.agent, maximumAttempts);
    if (!attempts) throw error;
    return { attempts };
  }
}

/** Runs a task until an agent succeeds or none has attempts left. Only a cancellation is thrown. */
export async function attemptTask(spec: TaskSpec, { choice: first, label, ...order }: TaskOrder): Promise<TaskRun> {
  const { name: task, maxAttempts, timeoutMs } = spec;
  const record: TaskRecord = { task, attempts: [] };
  const choose = (): Promise<Choice | null> => {
    const call = { job: order.job, task, before: record.attempts, faulted: order.faulted, maxAttempts };
    return callLocal('countersignChoose', call, { summary: `${task}: choose an agent` });
  };
  try {
    let choice = first ?? (spec.agent === undefined ? await choose() : { agent: spec.agent, why: '' });
    record.why = choice?.why || undefined;
    for (let turn = 0; choice && turn < LIMITS.agents * maxAttempts; turn++) {
      const { agent, why } = choice;
      const budgetLeft = order.budgetLeft === undefined ? undefined : order.budgetLeft - costOf(record.attempts);
      if (budgetLeft !== undefined && budgetLeft <= 0 && !spec.source) return { record, problem: overBudget(task) };
      const backoffMs = backoffBefore(record.attempts, agent, spec);
      if (backoffMs > 0) await sleep(backoffMs, { summary: `${task}: wait before retrying ${agent}` });

      const call = { ...order, task, agent, before: record.attempts, maxAttempts, timeoutMs, budgetLeft };
      const summary = [task, spec.source ? '' : `by ${agent}`, label && `(${label})`, why && `- ${why}`];
      const { fact, attempts = [] } = await takeTurn(spec, call, summary.filter(Boolean).join(' '));
      record.attempts = [...record.attempts, ...attempts];
      if (fact) return { record, fact };
      choice = attempts.at(-1)?.result === 'invalid_input' ? null : await choose();
    }
    return { record, problem: { ...taskFailure(record), unfixable: true } };
  } catch (error) {
    return { record, problem: problemOf(error, 'task_failed') };
  }
}

/** All that a workflow needs of a task. Import the task with `import type`, so that its code stays out of the bundle. */
export interface TaskTypes {
  name: string;
  readonly types?: { input: (input: never) => void; needs: unknown; output: unknown };
}

type Types<Task extends TaskTypes> = NonNullable<Task['types']>;

export interface TaskResult<Output> extends TaskRecord {
  output: Output;
  /** The agent that succeeded. */
  agent: string;
  evidence: string[];
}

/**
 * Runs a task: the best agent first, with retries, then the others. If all fail it throws an `ApplicationFailure`
 * whose message names each agent's cause, and whose details hold the attempts.
 *
 * @param needs The outputs of the tasks that it needs, under the keys of its `needs` option.
 */
export async function runTask<Task extends TaskTypes>(
  name: Task['name'],
  input: Parameters<Types<Task>['input']>[0],
  needs?: Types<Task>['needs'],
): Promise<TaskResult<Types<Task>['output']>> {
  const { spec, choice, keys } = await callLocal(
    'countersignDescribeTask',
    { task: name },
    { summary: `${name}: prepare` },
  );
  const given = (needs ?? {}) as Record<string, Json>;
  const byName = Object.entries(keys).map(([key, need]) => {
    if (given[key] !== undefined) return [need, given[key]] as const;
    throw ApplicationFailure.nonRetryable(`"${name}" needs "${key}" in runTask's third argument.`, 'invalid_input');
  });
  const order = { input: input as Json, needs: Object.fromEntries(byName), choice, faulted: [], reviewed: false };
  const { record, ...run } = await attemptTask(spec, order);
  if ('problem' in run) throw ApplicationFailure.nonRetryable(run.problem.message, run.problem.code, record.attempts);
  return { ...record, output: run.fact.value, agent: run.fact.agent as string, evidence: run.fact.evidence };
}
