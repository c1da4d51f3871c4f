import { getCurrentDetails, setCurrentDetails, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import { openRequests } from '../core/approval/request.js';
import { describeRequest } from '../core/approval/web-ui-text.js';
import { ATTRIBUTES, MEMO } from '../core/protocol/names.js';
import { peopleTokens, requestIds, summarise } from '../core/record/listing.js';
import type { RunState } from './run-state.js';

/**
 * Brings lists up to date. Each write costs a history event and a write to the server's index, so only changes are sent.
 *
 * @param settlers Once the action may start: who would settle its outcome if the run were terminated.
 */
export function publish(state: RunState, settlers?: string[]): void {
  const { job, requests, requester } = state.record;
  const open = openRequests(state.record);
  if (state.published.attributes === undefined && open.length === 0 && !settlers) return;
  const answerers = open.length > 0 ? open.flatMap(({ approvers }) => approvers) : (settlers ?? []);
  const attributes = [
    { key: ATTRIBUTES.job, value: job },
    { key: ATTRIBUTES.state, value: open[0]?.kind ?? (settlers ? 'acting' : 'working') },
    { key: ATTRIBUTES.requests, value: requestIds(requests) },
    { key: ATTRIBUTES.people, value: peopleTokens(answerers, requests, requester) },
  ];
  const attributesText = JSON.stringify(attributes);
  if (attributesText !== state.published.attributes) {
    upsertSearchAttributes(attributes as Parameters<typeof upsertSearchAttributes>[0]);
  }
  state.published.attributes = attributesText;

  // With nothing open, the state attribute keeps the run out of lists, so the memo can stay as it is.
  if (open.length === 0) return;
  const summaries = open.map((request) => summarise(request, requester));
  const memoText = JSON.stringify(summaries);
  if (memoText !== state.published.memo) upsertMemo({ [MEMO.open]: summaries });
  state.published.memo = memoText;
}

/** Shows the open requests in the Temporal Web UI, and with none open puts back what it showed before. */
export function showOpenRequests(state: RunState): void {
  const open = openRequests(state.record);
  state.published.ownDetails ??= getCurrentDetails();
  const descriptions = open.slice(0, 3).map((request) => describeRequest(request, state.record.runId));
  setCurrentDetails(descriptions.join('\n\n') || state.published.ownDetails);
  if (open.length === 0) state.published.ownDetails = undefined;
}
