/** Whether a run that Temporal has closed had started its action, from its history alone. */

import type { WorkflowExecutionDescription, WorkflowHandle } from '@temporalio/client';
import {
  type ActionAttempt,
  type AttemptEnd,
  type GoAhead,
  isGoAhead,
  presumedGoAhead,
} from '../../workflows/core/protocol/acting.js';
import type { StartedAction } from '../../workflows/core/record/interruption.js';
import { FORMAT_1_ACT, FORMAT_1_FAILURES, type Format1Act, goAheadOfFormat1 } from '../../workflows/format-1/stored.js';
import type { ClientContext } from '../temporal/context.js';
import { ATTEMPT_ACTIVITY, decodeOfActivity, pendingGoAhead } from './go-ahead.js';

type HistoryEvent = NonNullable<Awaited<ReturnType<WorkflowHandle['fetchHistory']>>['events']>[number];

const activityOf = (event: HistoryEvent): string =>
  event.activityTaskScheduledEventAttributes?.activityType?.name ?? '';

const endOf = (event: HistoryEvent): { scheduledEventId?: unknown } | null | undefined =>
  event.activityTaskCompletedEventAttributes ??
  event.activityTaskTimedOutEventAttributes ??
  event.activityTaskFailedEventAttributes ??
  event.activityTaskCanceledEventAttributes;

export async function startedActionOf(
  context: ClientContext,
  run: WorkflowExecutionDescription,
  events: HistoryEvent[],
): Promise<StartedAction | undefined> {
  const scheduled = events.findLast((event) => [ATTEMPT_ACTIVITY, FORMAT_1_ACT].includes(activityOf(event)));
  if (!scheduled) return undefined;
  const { activityId, input } = scheduled.activityTaskScheduledEventAttributes ?? {};
  const decode = <Value>(payloads: typeof input): Promise<Value> =>
    decodeOfActivity(context, run.workflowId, activityId, payloads ?? {});
  const ended = events.find((event) => String(endOf(event)?.scheduledEventId) === String(scheduled.eventId));
  const failed = ended?.activityTaskFailedEventAttributes;
  const closedAt = (run.closeTime ?? run.startTime).toISOString();

  if (activityOf(scheduled) === FORMAT_1_ACT) {
    if (failed?.failure?.applicationFailureInfo?.type === FORMAT_1_FAILURES.stale) return undefined;
    const call = await decode<Format1Act>(input);
    return { ...goAheadOfFormat1(call, closedAt), draft: call.draft };
  }

  const call = await decode<ActionAttempt>(input);
  async function goAheadOfAttempt(): Promise<GoAhead | undefined> {
    if (failed) return presumedGoAhead(call, closedAt);
    if (!ended) {
      const isKept = run.raw.pendingActivities?.some((pending) => pending.activityId === activityId);
      return isKept ? pendingGoAhead(context, run) : presumedGoAhead(call, closedAt);
    }
    const lost = ended.activityTaskTimedOutEventAttributes?.failure?.timeoutFailureInfo?.lastHeartbeatDetails;
    const left = await decode<AttemptEnd | GoAhead | undefined>(
      lost ?? ended.activityTaskCompletedEventAttributes?.result,
    );
    if (isGoAhead(left)) return left;
    return left?.is === 'called' ? left.goAhead : undefined;
  }
  const goAhead = (call.looks ? undefined : await goAheadOfAttempt()) ?? call.repeats ?? call.follows;
  return goAhead && { ...goAhead, draft: call.facts[call.spec.draft]?.value };
}
