/** Has a worker check inputs, for a client that knows only a job's name. */

import { randomUUID } from 'node:crypto';
import { TimeoutFailure, WorkflowFailedError } from '@temporalio/client';
import { taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { PRIORITIES } from '../../workflows/core/protocol/priorities.js';
import type { JobDescription, Preparation, Prepared } from '../../workflows/core/protocol/start.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { faultOfData, sizeInBytes } from '../../workflows/core/values/json.js';
import { refuse } from '../../workflows/core/values/options.js';
import type { ClientContext } from '../temporal/context.js';
import { noWorker, SilentWorker } from '../temporal/faults.js';
import { poll } from '../temporal/poll.js';

const BATCH = { inputs: 200, bytes: 512 * 1024 };
const TIMEOUT_MS = 15_000;
/** A worker that has just started needs a moment to begin polling. */
const WAITS_FOR_WORKER_MS = [200, 800];

interface Batch {
  inputs: unknown[];
  bytes: number;
  prepared: Promise<Preparation[]>;
}

async function awaitWorker(context: ClientContext, taskQueue: string): Promise<void> {
  if (!(await poll(WAITS_FOR_WORKER_MS, () => context.isServed(taskQueue)))) throw noWorker(taskQueue);
}

async function askWorker<Reply>(
  context: ClientContext,
  workflow: string,
  summary: string,
  call: { job: string; inputs?: unknown[] },
): Promise<Reply> {
  const { job } = call;
  const taskQueue = taskQueueOf(job);
  try {
    return await context.temporal.workflow.execute(workflow, {
      workflowId: `check-input:${job}:${randomUUID()}`,
      taskQueue,
      args: [call],
      workflowExecutionTimeout: TIMEOUT_MS,
      priority: PRIORITIES.inputCheck,
      staticSummary: `${job}: ${summary}`,
    });
  } catch (error) {
    throw error instanceof WorkflowFailedError && error.cause instanceof TimeoutFailure
      ? new SilentWorker(taskQueue)
      : error;
  }
}

export async function describeByName(context: ClientContext, job: string): Promise<JobDescription> {
  await awaitWorker(context, taskQueueOf(job));
  return askWorker(context, WORKFLOWS.describe, 'describe the input', { job });
}

/** Inputs that arrive while a check is under way share the next one, so a file of them costs few workflows. */
export function preparer(context: ClientContext): (job: string, input: unknown) => Promise<Prepared> {
  const filling = new Map<string, Batch>();
  const latest = new Map<string, Promise<unknown>>();

  function newBatch(job: string): Batch {
    const inputs: unknown[] = [];
    const close = (): void => {
      if (filling.get(job)?.inputs === inputs) filling.delete(job);
    };
    const prepared = Promise.resolve(latest.get(job))
      .then(() => awaitWorker(context, taskQueueOf(job)))
      .finally(close)
      .then(() =>
        askWorker<Preparation[]>(context, WORKFLOWS.prepare, 'check inputs before their runs start', { job, inputs }),
      );
    latest.set(
      job,
      prepared.catch(() => {}),
    );
    const batch = { inputs, bytes: 0, prepared };
    filling.set(job, batch);
    return batch;
  }

  return async (job, input) => {
    if (!job || job.length > BOUNDS.nameLength) refuse("A job's name", `1 to ${BOUNDS.nameLength} characters`, job);
    const fault = faultOfData(input);
    if (fault) throw new CountersignError('invalid_input', `The input of "${job}" is not valid. It ${fault}.`);
    const open = filling.get(job);
    const batch = open && open.inputs.length < BATCH.inputs && open.bytes < BATCH.bytes ? open : newBatch(job);
    const index = batch.inputs.push(input) - 1;
    batch.bytes += sizeInBytes(input);
    const preparation = (await batch.prepared)[index] as Preparation;
    if ('error' in preparation) throw new CountersignError('invalid_input', preparation.error);
    return preparation;
  };
}
