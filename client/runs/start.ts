/** Starts a key's run once. Temporal refuses a workflow id that has been used, so no race can start two. */

import {
  WorkflowExecutionAlreadyStartedError,
  type WorkflowExecutionDescription,
  type WorkflowOptions,
} from '@temporalio/client';
import type { SearchAttributePair } from '@temporalio/common';
import { mayStand } from '../../workflows/core/acting/procedure.js';
import {
  ATTRIBUTES,
  MEMO,
  runIdOf,
  storedRunIdsOf,
  taskQueueOf,
  WORKFLOWS,
} from '../../workflows/core/protocol/names.js';
import { priorityOf } from '../../workflows/core/protocol/priorities.js';
import type { JobStart, Prepared, StartMemo } from '../../workflows/core/protocol/start.js';
import { peopleTokens } from '../../workflows/core/record/listing.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { shorten } from '../../workflows/core/values/json.js';
import { flag, onlyKnown, personName, refuse, runKey } from '../../workflows/core/values/options.js';
import type { ClientContext } from '../temporal/context.js';
import type { StartOptions } from '../types.js';
import { readStanding, startMemoOf } from './executions.js';
import { type Generation, latestGeneration } from './generations.js';

type Started = { runId: string; existing: boolean };

interface Listing extends Pick<WorkflowOptions, 'workflowId' | 'taskQueue' | 'workflowIdReusePolicy' | 'memo'> {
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
      priority: priorityOf('run', options),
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

function join({ run }: Generation, { inputHash, sentHash }: Prepared): Started {
  const { workflowId: runId } = run;
  const stored = startMemoOf(run);
  const same = [stored?.inputHash, stored?.sentHash].some((hash) => hash && [inputHash, sentHash].includes(hash));
  if (same) return { runId, existing: true };
  const message = `The run ${runId} has this key and other input. Use another key, or restart it once it is over.`;
  throw new CountersignError('key_conflict', message);
}

async function assertRestartable(context: ClientContext, run: WorkflowExecutionDescription): Promise<void> {
  const { workflowId, status } = run;
  const refuse = (why: string): never => {
    throw new CountersignError('restart_refused', `The run ${workflowId} cannot be restarted: ${why}.`);
  };
  if (status.name === 'RUNNING') refuse('it is still open');
  const record = await readStanding(context, workflowId);
  if (!mayStand(record)) return;
  if (!record.endedAt) refuse('its action may have happened, and a person must settle that');
  refuse(record.actions ? `some of its actions stand. ${record.reason?.slice(0, -1)}` : 'its action was done');
}

export function checkStartOptions(options: StartOptions): StartOptions {
  onlyKnown('start', options, ['requester', 'onBehalfOf', 'callId', 'key', 'restart']);
  const { requester, onBehalfOf, callId, key, restart } = options;
  if (onBehalfOf !== undefined && requester === undefined) refuse('requester', 'given with onBehalfOf', requester);
  return {
    requester: requester === undefined ? undefined : personName('requester', requester),
    onBehalfOf: onBehalfOf === undefined ? undefined : personName('onBehalfOf', onBehalfOf),
    callId: callId === undefined ? undefined : runKey(callId),
    key: key === undefined ? undefined : runKey(key),
    restart: flag('restart', restart),
  };
}

/** The run that stands in the way of a first one. Where starting would find it anyway, that saves looking. */
async function earlierRun(
  context: ClientContext,
  job: string,
  key: string,
  formerKey?: string,
): Promise<Generation | undefined> {
  const former = formerKey === undefined ? undefined : await latestGeneration(context, job, formerKey);
  const startFindsFirst = !former && storedRunIdsOf(job, key, 1).length === 1;
  return (await latestGeneration(context, job, key, startFindsFirst ? 2 : 1)) ?? former;
}

export async function startRun(
  context: ClientContext,
  job: string,
  prepared: Prepared,
  { key: givenKey, requester, onBehalfOf, callId, restart }: StartOptions,
): Promise<Started> {
  const { input, inputHash, sentHash } = prepared;
  /** Starts this generation, or else finds the run that got there first. */
  const begin = async (key: string, generation: number): Promise<Started | Generation> => {
    const runId = runIdOf(job, key, generation);
    const started = await startJobWorkflow(
      context,
      { job, key, input, requester, onBehalfOf },
      {
        workflowId: runId,
        taskQueue: taskQueueOf(job, prepared.queue),
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        memo: { [MEMO.start]: { inputHash, sentHash, requester, onBehalfOf, callId } satisfies StartMemo },
        attributes: requester ? [{ key: ATTRIBUTES.people, value: peopleTokens([], [], requester) }] : [],
      },
    );
    if (generation > 1) await context.restarts.add(job, runId);
    if (started) return { runId, existing: false };
    const found = await latestGeneration(context, job, key);
    if (found) return found;
    throw new CountersignError('key_conflict', `The run ${runId} is being deleted. Try again once it is gone.`);
  };

  const { key, formerKey } = givenKey === undefined ? prepared : { key: givenKey, formerKey: undefined };
  const latest = (await earlierRun(context, job, key, formerKey)) ?? (await begin(key, 1));
  if ('existing' in latest) return latest;
  if (!restart) return join(latest, prepared);
  await assertRestartable(context, latest.run);
  const next = await begin(latest.key, latest.generation + 1);
  return 'existing' in next ? next : join(next, prepared);
}
