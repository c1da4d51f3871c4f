/** Workers that start together take turns at setting a namespace up. */

import { Client, type ConnectionLike, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { poll } from '../../client/temporal/poll.js';

const TURN = 'countersign-set-up';
/** The turn of a worker that died ends after this long. */
const TURN_MS = 20_000;
const WAITS_MS = Array<number>(300).fill(200);

/** A turn is a workflow that no worker runs: Temporal lets only one with its id be open. */
export async function inTurn(
  connection: ConnectionLike,
  namespace: string,
  work: () => Promise<unknown>,
): Promise<void> {
  const { workflow } = new Client({ connection, namespace });
  const turn = await poll(WAITS_MS, () =>
    workflow
      .start(TURN, { workflowId: TURN, taskQueue: TURN, workflowExecutionTimeout: TURN_MS })
      .catch((error: unknown) => {
        if (error instanceof WorkflowExecutionAlreadyStartedError) return undefined;
        throw error;
      }),
  );
  if (!turn) throw new Error(`The workflow "${TURN}" has been open for a minute.`);
  try {
    await work();
  } finally {
    // If this fails, the turn times out.
    await turn.terminate('Done').catch(() => {});
  }
}
