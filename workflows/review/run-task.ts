import { ApplicationFailure } from '@temporalio/workflow';
import { callLocal } from '../call-activity.js';
import type { TaskRecord } from '../core/protocol/record.js';
import { attemptTask } from '../core/review/task.js';
import type { Json } from '../core/values/json.js';
import { activityExecutor } from './activity-executor.js';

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
  const { record, ...run } = await attemptTask(activityExecutor, spec, order);
  if ('problem' in run) throw ApplicationFailure.nonRetryable(run.problem.message, run.problem.code, record.attempts);
  return { ...record, output: run.fact.value, agent: run.fact.agent as string, evidence: run.fact.evidence };
}
