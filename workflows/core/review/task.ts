import type { TaskCall } from '../protocol/activities.js';
import type { Problem, TaskRecord } from '../protocol/record.js';
import type { TaskSpec } from '../protocol/spec.js';
import type { Choice } from '../routing/outcome.js';
import { BOUNDS } from '../values/bounds.js';
import { shorten } from '../values/json.js';
import { backoffBefore, costOf, taskFailure } from './attempts.js';
import type { Executor } from './executor.js';
import type { Fact } from './facts.js';

export interface TaskOrder
  extends Pick<TaskCall, 'job' | 'input' | 'needs' | 'feedback' | 'faulted' | 'budgetLeft' | 'reviewed'> {
  /** The first agent, where a worker has chosen it already. */
  choice?: Choice;
  /** Where in the run this is. */
  label?: string;
}

export type TaskRun = { record: TaskRecord } & ({ fact: Fact } | { problem: Problem });

function overBudget(step: string): Problem {
  return { code: 'budget_spent', message: `The run's budget was spent before "${step}" was done.`, unfixable: true };
}

/** Runs a task until an agent succeeds or none has attempts left. A failure is a problem, and is not thrown. */
export async function attemptTask(
  executor: Executor,
  spec: TaskSpec,
  { choice: first, label, ...order }: TaskOrder,
): Promise<TaskRun> {
  const { name: task, maxAttempts, timeoutMs } = spec;
  const record: TaskRecord = { task, attempts: [] };
  const choose = (turn: number): Promise<Choice | null> => {
    const call = { job: order.job, task, before: record.attempts, faulted: order.faulted, maxAttempts };
    const id = `${label}/${task}/choice ${turn}`;
    return executor.call('countersignChoose', call, { id, summary: `${task}: choose an agent` });
  };
  try {
    let choice = first ?? (spec.agent === undefined ? await choose(0) : { agent: spec.agent, why: '' });
    record.why = choice?.why || undefined;
    for (let turn = 0; choice && turn < BOUNDS.agents * maxAttempts; turn++) {
      const { agent, why } = choice;
      const budgetLeft = order.budgetLeft === undefined ? undefined : order.budgetLeft - costOf(record.attempts);
      if (budgetLeft !== undefined && budgetLeft <= 0 && !spec.source) return { record, problem: overBudget(task) };
      const backoffMs = backoffBefore(record.attempts, agent, spec);
      if (backoffMs > 0) await executor.sleep(backoffMs, `${task}: wait before retrying ${agent}`);

      const call = { ...order, task, agent, before: record.attempts, maxAttempts, timeoutMs, budgetLeft };
      const words = [task, spec.source ? '' : `by ${agent}`, label && `(${label})`, why && `- ${why}`];
      const occasion = { id: `${label}/${task}/${turn}`, summary: shorten(words.filter(Boolean).join(' '), 130) };
      const { fact, attempts } = await executor.takeTurn(spec, call, occasion);
      record.attempts = [...record.attempts, ...attempts];
      if (fact) return { record, fact };
      choice = attempts.at(-1)?.result === 'invalid_input' ? null : await choose(turn + 1);
    }
    return { record, problem: { ...taskFailure(record), unfixable: true } };
  } catch (error) {
    return { record, problem: executor.problemOf(error, 'task_failed') };
  }
}
