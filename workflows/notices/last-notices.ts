/** Notices outlive their run in a workflow of their own, so that an absent receiver never holds up the run's end. */

import { ParentClosePolicy, startChild, uuid4 } from '@temporalio/workflow';
import type { RunState } from '../approval/run-state.js';
import { WORKFLOWS } from '../core/protocol/names.js';
import type { LastNotices, NoticeOutcome } from '../core/protocol/notices.js';
import { BOUNDS } from '../core/values/bounds.js';
import { sizeInBytes } from '../core/values/json.js';
import { callNotifier } from './call-notifier.js';
import { failed } from './outbox.js';
import type { Undelivered } from './outgoing.js';

/** It also ends a workflow that no worker knows, as where a team's own worker does not export it. */
const LIFETIME = '7 days';

/** Delivers what a run had not delivered when it ended. */
export async function countersignNotices({ channel, notices }: LastNotices): Promise<NoticeOutcome[]> {
  const outcomes: NoticeOutcome[] = [];
  let receipt = notices[0]?.receipt;
  for (const notice of notices) {
    try {
      receipt = (await callNotifier(channel, { ...notice, receipt })).receipt ?? receipt;
      outcomes.push({ status: 'sent' });
    } catch (error) {
      outcomes.push(failed(error));
    }
  }
  return outcomes;
}

async function handOverQueue(state: RunState, { channel, subject, notice: oldest }: Undelivered): Promise<void> {
  const queue = state.outbox.filter((other) => other.channel === channel && other.subject === subject);
  // Each notice holds the draft. Where one payload has no room for them all, the latest tells the whole story.
  const kept = sizeInBytes(queue.map(({ notice }) => notice)) <= BOUNDS.recordBytes ? queue : queue.slice(-1);
  const workflowId = `notices:${uuid4()}`;
  for (const entry of queue) {
    entry.scope.cancel();
    entry.note(kept.includes(entry) ? { status: 'sending', handedTo: workflowId } : failed('A later one replaced it.'));
  }
  await startChild<typeof countersignNotices>(WORKFLOWS.notices, {
    workflowId,
    args: [{ channel, notices: kept.map(({ notice }) => ({ ...notice, receipt: oldest.receipt })) }],
    parentClosePolicy: ParentClosePolicy.ABANDON,
    workflowExecutionTimeout: LIFETIME,
    staticSummary: `${oldest.job}: the last notices to ${channel}`,
  });
}

/** It waits for the server alone, and for one queue at a time, since one message to the server has a limit too. */
export async function handOverNotices(state: RunState): Promise<void> {
  const next = (): Undelivered | undefined => state.outbox.find(({ scope }) => !scope.consideredCancelled);
  for (let oldest = next(); oldest; oldest = next()) await handOverQueue(state, oldest);
}
