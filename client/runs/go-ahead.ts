/** A go-ahead is stored with its activity, so it can be read with no worker, and after its run has been terminated. */

import type { WorkflowExecutionDescription } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import { type GoAhead, isGoAhead } from '../../workflows/core/protocol/acting.js';
import type { ClientContext } from '../temporal/context.js';
import { decodePayload } from '../temporal/decode-payload.js';

export const ATTEMPT_ACTIVITY = 'countersignAttemptAction';

export function decodeOfActivity<Value>(
  { temporal }: ClientContext,
  workflowId: string,
  activityId: string | null | undefined,
  { payloads }: { payloads?: Payload[] | null } = {},
): Promise<Value> {
  const { namespace } = temporal.options;
  const place = {
    type: 'activity',
    namespace,
    workflowId,
    activityId: activityId ?? undefined,
    isLocal: false,
  } as const;
  return decodePayload(temporal, payloads?.[0], place);
}

/** The go-ahead of the attempt that is under way, or was when the run was closed. */
export async function pendingGoAhead(
  context: ClientContext,
  { workflowId, raw }: WorkflowExecutionDescription,
): Promise<GoAhead | undefined> {
  const attempt = raw.pendingActivities?.find(({ activityType }) => activityType?.name === ATTEMPT_ACTIVITY);
  const details = await decodeOfActivity(context, workflowId, attempt?.activityId, attempt?.heartbeatDetails ?? {});
  return isGoAhead(details) ? details : undefined;
}
