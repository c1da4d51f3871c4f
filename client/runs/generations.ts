/** Finds the latest stored run of a key. Any of its generations may have been deleted. */

import type { WorkflowExecutionDescription } from '@temporalio/client';
import { storedRunIdsOf } from '../../workflows/core/protocol/names.js';
import type { ClientContext } from '../temporal/context.js';
import { isIdTooLong, unlessNotFound } from '../temporal/faults.js';

export interface Generation {
  key: string;
  generation: number;
  run: WorkflowExecutionDescription;
}

async function stored(
  context: ClientContext,
  job: string,
  key: string,
  generation: number,
): Promise<Generation | undefined> {
  for (const runId of storedRunIdsOf(job, key, generation)) {
    const run = await context.temporal.workflow
      .getHandle(runId)
      .describe()
      .catch((error: unknown) => (isIdTooLong(error) ? undefined : unlessNotFound(error)));
    if (run) return { key, generation, run };
  }
  return undefined;
}

/** @param lowest The generation below which it does not look. */
export async function latestGeneration(
  context: ClientContext,
  job: string,
  key: string,
  lowest = 1,
): Promise<Generation | undefined> {
  const listed = await context.restarts.highest(job, storedRunIdsOf(job, key, 2));
  let latest: Generation | undefined;
  // The listing can be behind, and what it knows can be gone.
  for (let generation = listed + 1; ; generation++) {
    const next = await stored(context, job, key, generation);
    if (!next) break;
    latest = next;
  }
  for (let generation = listed; !latest && generation >= lowest; generation--)
    latest = await stored(context, job, key, generation);
  return latest;
}
