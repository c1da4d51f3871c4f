/** One page of Temporal's visibility index. */

import { createHash } from 'node:crypto';
import type { WorkflowExecutionInfo } from '@temporalio/client';
import { executionInfoFromRaw } from '@temporalio/client/lib/helpers';
import { refuse, wholeNumber } from '../../workflows/core/values/options.js';
import type { Page, Paging } from '../types.js';
import type { ClientContext } from './context.js';
import { lacksAttributes } from './faults.js';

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

/** Conditions that are not text are left out. */
export async function search(
  { temporal: { workflowService, options } }: ClientContext,
  conditions: (string | false | undefined)[],
  { pageSize = 100, pageToken }: Paging = {},
): Promise<Page<WorkflowExecutionInfo>> {
  const { namespace, loadedDataConverter } = options;
  const request = {
    namespace,
    query: conditions.filter(Boolean).join(' AND '),
    pageSize: wholeNumber('pageSize', pageSize, 1000),
    nextPageToken: bytesOf(pageToken),
  };
  const page = await workflowService.listWorkflowExecutions(request).catch((error: unknown) => {
    // No worker has ever run in this namespace, so nothing has either.
    if (lacksAttributes(error)) return { executions: [], nextPageToken: [] };
    throw error;
  });
  return {
    items: await Promise.all(
      page.executions.map((raw) => executionInfoFromRaw(raw, loadedDataConverter, raw, namespace)),
    ),
    nextPageToken: tokenOf(Buffer.from(page.nextPageToken)),
  };
}
