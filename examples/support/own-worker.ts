import { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import type { Job, Task } from 'countersign';
import { attach } from 'countersign/worker';

export const TASK_QUEUE = 'team';

export interface OwnWorker {
  address: string;
  workflowsPath: string;
  activities?: object;
  definitions?: (Job | Task)[];
}

/** An ordinary Temporal worker. Countersign adds one call, and some activities. */
export async function withOwnWorker<Result>(
  { address, workflowsPath, activities, definitions = [] }: OwnWorker,
  work: (client: Client) => Promise<Result>,
): Promise<Result> {
  const connection = await NativeConnection.connect({ address });
  const client = new Client({ connection });
  const countersign = await attach({ definitions, client, taskQueue: TASK_QUEUE });
  const worker = await Worker.create({
    connection,
    taskQueue: TASK_QUEUE,
    workflowsPath,
    activities: { ...activities, ...countersign.activities },
  });
  try {
    return await worker.runUntil(() => work(client));
  } finally {
    await countersign.close();
    await connection.close();
  }
}
