/** Decides whether a quick call may run inside its workflow task. If not, the workflow makes it an ordinary activity. */

import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import { QUICK_REPLY_BYTES, type WorkflowTask } from '../../workflows/core/review/executor.js';
import { sizeInBytes } from '../../workflows/core/values/json.js';

const DESCRIBE_MS = 2000;

/** The bytes of quick replies that each workflow task holds so far. */
const replied = new LRUCache<string, number>({ max: 2000 });

/** Temporal retries a workflow task for ever, and with it a quick agent that ends its worker. */
async function isRetried(client: Client): Promise<boolean> {
  const request = { namespace: client.options.namespace, execution: Context.current().info.workflowExecution };
  return client
    .withDeadline(Date.now() + DESCRIBE_MS, () => client.workflowService.describeWorkflowExecution(request))
    .then(
      ({ pendingWorkflowTask }) => (pendingWorkflowTask?.attempt ?? 1) > 1,
      () => true,
    );
}

export async function unlessDeclined<Reply>(
  client: Client,
  { id, surelyFirstTry }: WorkflowTask,
  call: () => Promise<Reply>,
): Promise<Reply | null> {
  if ((replied.get(id) ?? 0) > QUICK_REPLY_BYTES || (!surelyFirstTry && (await isRetried(client)))) return null;
  const reply = await call();
  const bytes = (replied.get(id) ?? 0) + sizeInBytes(reply);
  replied.set(id, bytes);
  return bytes > QUICK_REPLY_BYTES ? null : reply;
}
