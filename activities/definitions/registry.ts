import { ApplicationFailure } from '@temporalio/common';
import { FAILURES, type TaskAddress } from '../../workflows/core/protocol/activities.js';
import { shorten } from '../../workflows/core/values/json.js';
import type { Closable } from './agent.js';
import { invalid } from './checking.js';
import { isJob, type Job } from './job.js';
import { isTask, type Task } from './task.js';

export type Definition = Job | Task;

/** A run met a definition that is not the one it started with. Retrying cannot help. */
export function changed(message: string): never {
  throw ApplicationFailure.nonRetryable(shorten(message, 1000), FAILURES.changed);
}

function byName<Named extends Definition>(definitions: Named[]): Map<string, Named> {
  const named = new Map<string, Named>();
  for (const definition of definitions) {
    if ((named.get(definition.name) ?? definition) !== definition)
      invalid(`Two ${definition.kind}s are named "${definition.name}".`);
    named.set(definition.name, definition);
  }
  return named;
}

const listed = (named: Map<string, unknown>): string => [...named.keys()].join(', ') || 'none';

/** The jobs and tasks that one worker serves. */
export class Registry {
  private readonly jobs: Map<string, Job>;
  private readonly tasks: Map<string, Task>;

  constructor(definitions: Definition[]) {
    if (!definitions.every((one) => isJob(one) || isTask(one)))
      invalid('A definition must come from job(), task() or source().');
    this.jobs = byName(definitions.filter(isJob));
    this.tasks = byName(definitions.filter(isTask));
  }

  job(name: string): Job {
    return this.jobs.get(name) ?? changed(`This worker has no job "${name}". Its jobs: ${listed(this.jobs)}.`);
  }

  task({ job, task }: TaskAddress): Task {
    if (job === undefined)
      return this.tasks.get(task) ?? changed(`This worker has no task "${task}". Its tasks: ${listed(this.tasks)}.`);
    const { tasks } = this.job(job);
    return tasks.get(task) ?? changed(`The job no longer has the step "${task}". Its steps are now: ${listed(tasks)}.`);
  }

  /** Closes every connection that an agent or an action holds. */
  async close(): Promise<void> {
    const jobs = [...this.jobs.values()];
    const tasks = [...this.tasks.values(), ...jobs.flatMap((job) => [...job.tasks.values()])];
    const holders: (Closable | undefined)[] = [
      ...tasks.flatMap(({ agents }) => Object.values(agents)),
      ...jobs.flatMap(({ actions }) => actions.flatMap(({ run, undo }) => [run, undo?.run])),
    ];
    await Promise.allSettled([...new Set(holders)].map(async (holder) => holder?.close?.()));
  }
}
