/** One page of Temporal's visibility index. */

import { createHash } from 'node:crypto';
import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import { defaultPayloadConverter, type Payload, type Timestamp } from '@temporalio/common';
import { refuse, wholeNumber } from '../../workflows/core/values/options.js';
import type { Page, Paging } from '../types.js';
import { decodePayload } from './decode-payload.js';
import { lacksAttributes } from './faults.js';

/** A workflow, as the index has it. */
export interface Listed
  extends Pick<
    WorkflowExecutionInfo,
    'workflowId' | 'runId' | 'type' | 'taskQueue' | 'startTime' | 'closeTime' | 'memo'
  > {
  running: boolean;
  /** It returned a result. */
  completed: boolean;
  searchAttributes: Record<string, unknown>;
}

export const literal = (text: string): string => `'${text.replace(/[\\']/g, '\\$&')}'`;

export const among = (attribute: string, values: string[]): string =>
  `${attribute} IN (${values.map(literal).join(', ')})`;

const CHECK_BYTES = 4;

/** Temporal takes a garbled token for a fault of its own, which clients retry for seconds. So tokens carry a check. */
function tokenOf(bytes: Uint8Array): string | undefined {
  if (bytes.length === 0) return undefined;
  const check = createHash('sha256').update(bytes).digest().subarray(0, CHECK_BYTES);
  return Buffer.concat([check, bytes]).toString('base64url');
}

function bytesOf(token: string | undefined): Uint8Array {
  const bytes = Buffer.from(token ?? '', 'base64url').subarray(CHECK_BYTES);
  return !token || tokenOf(bytes) === token.trim() ? bytes : refuse('pageToken', "a page's nextPageToken", token);
}

/** In Temporal's API: `WORKFLOW_EXECUTION_STATUS_…`. */
const [RUNNING, COMPLETED] = [1, 2];

const dateOf = (time: Timestamp | null | undefined): Date =>
  new Date(Number(time?.seconds ?? 0) * 1000 + Math.floor((time?.nanos ?? 0) / 1e6));

async function valuesOf(
  fields: Record<string, Payload> | null | undefined,
  decode: (payload: Payload) => unknown,
): Promise<Record<string, unknown>> {
  const entries = Object.entries(fields ?? {}).map(async ([name, payload]) => [name, await decode(payload)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** The SDK's own list converts these too, but gives out no page tokens. */
async function listedFrom(temporal: Client, raw: WorkflowExecutionInfo['raw']): Promise<Listed> {
  const workflowId = raw.execution?.workflowId ?? '';
  const place = { type: 'workflow', namespace: temporal.options.namespace, workflowId } as const;
  return {
    workflowId,
    runId: raw.execution?.runId ?? '',
    type: raw.type?.name ?? '',
    taskQueue: raw.taskQueue ?? '',
    running: raw.status === RUNNING,
    completed: raw.status === COMPLETED,
    startTime: dateOf(raw.startTime),
    closeTime: raw.closeTime ? dateOf(raw.closeTime) : undefined,
    memo: await valuesOf(raw.memo?.fields, (payload) => decodePayload(temporal, payload, place)),
    // The server reads these, so they are plain JSON whatever the codec.
    searchAttributes: await valuesOf(raw.searchAttributes?.indexedFields, (payload) =>
      defaultPayloadConverter.fromPayload(payload),
    ),
  };
}

/** Conditions that are not text are left out. */
export async function search(
  { temporal }: { temporal: Client },
  conditions: (string | false | undefined)[],
  { pageSize = 100, pageToken }: Paging = {},
): Promise<Page<Listed>> {
  const request = {
    namespace: temporal.options.namespace,
    query: conditions.filter(Boolean).join(' AND '),
    pageSize: wholeNumber('pageSize', pageSize, 1000),
    nextPageToken: bytesOf(pageToken),
  };
  const page = await temporal.workflowService.listWorkflowExecutions(request).catch((error: unknown) => {
    // No worker has ever run in this namespace, so nothing has either.
    if (lacksAttributes(error)) return { executions: [], nextPageToken: [] };
    throw error;
  });
  return {
    items: await Promise.all(page.executions.map((raw) => listedFrom(temporal, raw))),
    nextPageToken: tokenOf(Buffer.from(page.nextPageToken)),
  };
}

const MOST_QUEUES = 200;

/** The queues of the workflows that match, but for `known`. The index cannot group by queue, so each page leaves out those found so far. */
export async function queuesWith(
  context: { temporal: Client },
  conditions: string[],
  known: string[] = [],
): Promise<string[]> {
  const queues = new Set<string>();
  for (let more = true; more && queues.size < MOST_QUEUES; ) {
    const seen = [...known, ...queues];
    const others = seen.length > 0 && `TaskQueue NOT IN (${seen.map(literal).join(', ')})`;
    const { items, nextPageToken } = await search(context, [...conditions, others]);
    for (const { taskQueue } of items) queues.add(taskQueue);
    more = nextPageToken !== undefined;
  }
  return [...queues];
}
