/**
 * A number that can be found again by name, with no worker and no query of the index. It is the memo of a workflow
 * that never starts, and so outlasts runs that retention deletes.
 */

import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { MEMO, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { unlessNotFound } from '../temporal/faults.js';

/** Then it times out, and is kept for the namespace's retention period. */
const OPEN_DAYS = 90;
const DAY_MS = 24 * 60 * 60_000;

const idOf = (name: string): string => `bookmark:${name}`;

export async function readBookmark(temporal: Client, name: string): Promise<number | undefined> {
  const bookmark = await temporal.workflow.getHandle(idOf(name)).describe().catch(unlessNotFound);
  return bookmark?.memo?.[MEMO.bookmark] as number | undefined;
}

async function write(temporal: Client, name: string, number: number, replace: boolean): Promise<void> {
  await temporal.workflow.start(WORKFLOWS.bookmark, {
    workflowId: idOf(name),
    taskQueue: WORKFLOWS.bookmark,
    memo: { [MEMO.bookmark]: number },
    // It times out before it would have a task.
    startDelay: (OPEN_DAYS + 1) * DAY_MS,
    workflowExecutionTimeout: OPEN_DAYS * DAY_MS,
    workflowIdConflictPolicy: replace ? 'TERMINATE_EXISTING' : 'FAIL',
    workflowIdReusePolicy: replace ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
    staticSummary: 'Remembers which run a tool call belongs to',
  });
}

export const moveBookmark = (temporal: Client, name: string, number: number): Promise<void> =>
  write(temporal, name, number, true);

/** The first number to be set stays. Gives that one. */
export async function setBookmarkOnce(temporal: Client, name: string, number: number): Promise<number> {
  try {
    await write(temporal, name, number, false);
    return number;
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    return (await readBookmark(temporal, name)) ?? number;
  }
}
