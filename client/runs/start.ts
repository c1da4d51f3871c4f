/** Starts a key's run once. Temporal refuses a workflow id that has been used, so no race can start two. */

import {
  WorkflowExecutionAlreadyStartedError,
  type WorkflowExecutionDescription,
  type WorkflowOptions,
} from '@temporalio/client';
import type { SearchAttributePair } from '@temporalio/common';
import { ATTRIBUTES, MEMO, runIdOf, taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import type { JobStart, Prepared, StartMemo } from '../../workflows/core/protocol/start.js';
import { peopleTokens } from '../../workflows/core/record/listing.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { shorten } from '../../workflows/core/values/json.js';
import { flag, onlyKnown, personName, runKey } from '../../workflows/core/values/options.js';
import type { ClientContext } from '../temporal/context.js';
import { unlessNotFound } from '../temporal/faults.js';
import type { StartOptions } from '../types.js';
import { readClosed } from './read.js';

type Started = { runId: string; existing: boolean };

interface Listing extends Pick<WorkflowOptions, 'workflowId' | 'workflowIdReusePolicy' | 'memo'> {
  attributes: { key: (typeof ATTRIBUTES)[keyof typeof ATTRIBUTES]; value: string | string[] }[];
}

/** Says whether this call started the workflow. */
export async function startJobWorkflow(
  context: ClientContext,
  start: JobStart,
  { attributes, ...options }: Listing,
): Promise<boolean> {
  const { job, key } = start;
  try {
    await context.temporal.workflow.start(WORKFLOWS.job, {
      ...options,
      taskQueue: taskQueueOf(job),
      args: [start],
      typedSearchAttributes: [{ key: ATTRIBUTES.job, value: job }, ...attributes] as SearchAttributePair[],
      staticSummary: shorten(`${job} \`${key.replaceAll('`', "'")}\``, 100),
      requestEagerStart: context.localJobs.has(job),
    });
    return true;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
    throw error;
  }
}

async function latestRun(
  context: ClientContext,
  job: string,
  key: string,
): Promise<[WorkflowExecutionDescription, number]> {
  const describe = (generation: number): Promise<WorkflowExecutionDescription> =>
    context.temporal.workflow.getHandle(runIdOf(job, key, generation)).describe();
  let latest = await describe(1);
  for (let generation = 1; ; generation++) {
    const next = latest.status.name === 'RUNNING' ? undefined : await describe(generation + 1).catch(unlessNotFound);
    if (!next) return [latest, generation];
    latest = next;
  }
}

function join({ workflowId: runId, memo }: WorkflowExecutionDescription, inputHash: string): Started {
  if ((memo?.[MEMO.start] as StartMemo | undefined)?.inputHash === inputHash) return { runId, existing: true };
  const message = `The run ${runId} has this key and other input. Use another key, or restart it once it is over.`;
  throw new CountersignError('key_conflict', message);
}

async function assertRestartable(
  context: ClientContext,
  { workflowId, runId, status }: WorkflowExecutionDescription,
): Promise<void> {
  const refuse = (why: string): never => {
    throw new CountersignError('restart_refused', `The run ${workflowId} cannot be restarted: ${why}.`);
  };
  if (status.name === 'RUNNING') refuse('it is still open');
  const { action } = await readClosed(context, { runId: workflowId, executionId: runId });
  if (action?.outcome === 'done') refuse('its action was done');
  if (action && action.outcome !== 'not_done') refuse('its action may have happened, and a person must settle that');
}

export function checkStartOptions(options: StartOptions): StartOptions {
  onlyKnown('start', options, ['requester', 'key', 'restart']);
  const { requester, key, restart } = options;
  return {
    requester: requester === undefined ? undefined : personName('requester', requester),
    key: key === undefined ? undefined : runKey(key),
    restart: flag('restart', restart),
  };
}

export async function startRun(
  context: ClientContext,
  job: string,
  prepared: Prepared,
  options: StartOptions,
): Promise<Started> {
  const { input, inputHash } = prepared;
  const { key = prepared.key, requester, restart } = options;
  const begin = async (generation: number): Promise<Started | undefined> => {
    const runId = runIdOf(job, key, generation);
    const started = await startJobWorkflow(
      context,
      { job, key, input, requester },
      {
        workflowId: runId,
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        memo: { [MEMO.start]: { inputHash, requester } satisfies StartMemo },
        attributes: requester ? [{ key: ATTRIBUTES.people, value: peopleTokens([], [], requester) }] : [],
      },
    );
    return started ? { runId, existing: false } : undefined;
  };

  const first = await begin(1);
  if (first) return first;
  const [latest, generation] = await latestRun(context, job, key);
  if (!restart) return join(latest, inputHash);
  await assertRestartable(context, latest);
  return (await begin(generation + 1)) ?? join((await latestRun(context, job, key))[0], inputHash);
}
