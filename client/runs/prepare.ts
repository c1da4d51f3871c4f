/** Has a worker check inputs, for a client that knows only a job's name. */

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, TimeoutFailure, WorkflowFailedError } from '@temporalio/client';
import { inputCheckIdOf, taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { priorityOf } from '../../workflows/core/protocol/priorities.js';
import type { Described, Preparation, Prepared } from '../../workflows/core/protocol/start.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { faultOfData, sizeInBytes } from '../../workflows/core/values/json.js';
import { refuse } from '../../workflows/core/values/options.js';
import type { ClientContext } from '../temporal/context.js';
import { noWorker, SilentWorker } from '../temporal/faults.js';
import { poll } from '../temporal/poll.js';
import { untilAborted } from '../temporal/until-aborted.js';

const BATCH = { inputs: 200, bytes: 512 * 1024 };
const TIMEOUT_MS = 15_000;
const SILENCE_MS = 2000;
/** A worker that has just started needs a moment to begin polling. */
const WAITS_FOR_WORKER_MS = [200, 800];

interface Batch {
  inputs: unknown[];
  bytes: number;
  prepared: Promise<Preparation[]>;
}

type Question = { workflow: string; summary: string; call: { job: string; inputs?: unknown[] } };

async function awaitWorker(context: ClientContext, job: string): Promise<string> {
  const taskQueue = await poll(WAITS_FOR_WORKER_MS, () => context.queueOf(job));
  if (!taskQueue) throw noWorker(taskQueueOf(job));
  return taskQueue;
}

async function askOn<Reply>(
  temporal: Client,
  taskQueue: string,
  { workflow, summary, call }: Question,
): Promise<Reply> {
  const placed = { workflowId: inputCheckIdOf(call.job, randomUUID()), taskQueue };
  try {
    return await temporal.workflow.execute(workflow, {
      ...placed,
      args: [call],
      workflowExecutionTimeout: TIMEOUT_MS,
      priority: priorityOf('inputCheck', placed),
      staticSummary: `${call.job}: ${summary}`,
    });
  } catch (error) {
    throw error instanceof WorkflowFailedError && error.cause instanceof TimeoutFailure
      ? new SilentWorker(taskQueue)
      : error;
  }
}

/** Temporal still lists the workers of a queue that the job has just left, so a silence is asked about elsewhere too. */
async function askWorker<Reply>(context: ClientContext, taskQueue: string, question: Question): Promise<Reply> {
  const over = new AbortController();
  const ask = (queue: string): Promise<Reply> =>
    untilAborted(context.temporal, over.signal, () => askOn<Reply>(context.temporal, queue, question));
  async function askElsewhere(): Promise<Reply> {
    const { job } = question.call;
    await sleep(SILENCE_MS, undefined, { signal: over.signal });
    const own = (await context.isServed(taskQueueOf(job))) ? [taskQueueOf(job)] : [];
    const others = new Set([...own, ...(await context.sharedQueuesOf(job))].filter((queue) => queue !== taskQueue));
    return Promise.any([...others].map(ask));
  }
  const first = ask(taskQueue);
  return Promise.race([first, askElsewhere().catch(() => first)]).finally(() => over.abort());
}

const describing = (job: string): Question => ({
  workflow: WORKFLOWS.describe,
  summary: 'describe the input',
  call: { job },
});

export async function describeByName(context: ClientContext, job: string): Promise<Described> {
  return askWorker(context, await awaitWorker(context, job), describing(job));
}

/** Whether a worker with this job is really there. It takes seconds to say no. */
export const repliesOn = (temporal: Client, taskQueue: string, job: string): Promise<boolean> =>
  askOn(temporal, taskQueue, describing(job)).then(
    () => true,
    (error: unknown) => !(error instanceof SilentWorker),
  );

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
      .then(() => awaitWorker(context, job))
      .finally(close)
      .then((taskQueue) =>
        askWorker<Preparation[]>(context, taskQueue, {
          workflow: WORKFLOWS.prepare,
          summary: 'check inputs before their runs start',
          call: { job, inputs },
        }),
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
