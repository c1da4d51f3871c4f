import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import type { ReviewStart } from '../../workflows/core/protocol/activities.js';
import type { Json } from '../../workflows/core/values/json.js';

const inputs = new LRUCache<string, string>({ max: 32 });

async function readInput({ options, workflowService }: Client): Promise<Json> {
  const request = { namespace: options.namespace, execution: Context.current().info.workflowExecution };
  const { history } = await workflowService.getWorkflowExecutionHistory({ ...request, maximumPageSize: 1 });
  const { payloadConverter, payloadCodecs } = options.loadedDataConverter;
  const place = {
    type: 'workflow',
    namespace: options.namespace,
    workflowId: request.execution?.workflowId as string,
  } as const;
  let payloads = history?.events?.[0]?.workflowExecutionStartedEventAttributes?.input?.payloads ?? [];
  for (const codec of [...payloadCodecs].reverse()) payloads = await codec.decode(payloads, place);
  return payloadConverter.fromPayload<ReviewStart>(payloads[0] ?? {}, place).input;
}

/** The input of the review that this activity belongs to, from the first event of its history. Each caller gets a copy. */
export async function reviewInput(client: Client): Promise<Json> {
  const runId = Context.current().info.workflowExecution?.runId as string;
  const text = inputs.get(runId) ?? JSON.stringify(await readInput(client));
  inputs.set(runId, text);
  return JSON.parse(text);
}
