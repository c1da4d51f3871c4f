/** One page of Temporal's visibility index. */

import type { WorkflowExecutionInfo } from '@temporalio/client';
import { executionInfoFromRaw } from '@temporalio/client/lib/helpers';
import { wholeNumber } from '../workflows/core/options.js';
import { lacksAttributes } from './faults.js';
import type { Link } from './link.js';
import type { Page, Paging } from './types.js';

export const literal = (text: string): string => `'${text.replace(/[\\']/g, '\\$&')}'`;

export const among = (attribute: string, values: string[]): string =>
  `${attribute} IN (${values.map(literal).join(', ')})`;

/** Conditions that are not text are left out. */
export async function search(
  { temporal: { workflowService, options } }: Link,
  conditions: (string | false | undefined)[],
  { pageSize = 100, pageToken }: Paging = {},
): Promise<Page<WorkflowExecutionInfo>> {
  const { namespace, loadedDataConverter } = options;
  const request = {
    namespace,
    query: conditions.filter(Boolean).join(' AND '),
    pageSize: wholeNumber('pageSize', pageSize, 1000),
    nextPageToken: Buffer.from(pageToken ?? '', 'base64url'),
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
    nextPageToken: Buffer.from(page.nextPageToken).toString('base64url') || undefined,
  };
}
