import { getCurrentDetails, setCurrentDetails, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import { describeRequest } from './core/details.js';
import { peopleTokens, requestIds, summarise } from './core/listing.js';
import { ATTRIBUTES, MEMO } from './core/names.js';
import { openRequests } from './core/request.js';
import type { Desk } from './desk.js';

/**
 * Brings lists up to date. Each write costs a history event and a write to the server's index, so only changes are sent.
 *
 * @param settlers Once the action may start: who would settle its outcome if the run were terminated.
 */
export function publish(desk: Desk, settlers?: string[]): void {
  const { job, requests, requester } = desk.record;
  const open = openRequests(desk.record);
  if (desk.published.attributes === undefined && open.length === 0 && !settlers) return;
  const answerers = open.length > 0 ? open.flatMap(({ approvers }) => approvers) : (settlers ?? []);
  const attributes = [
    { key: ATTRIBUTES.job, value: job },
    { key: ATTRIBUTES.state, value: open[0]?.kind ?? (settlers ? 'acting' : 'working') },
    { key: ATTRIBUTES.requests, value: requestIds(requests) },
    { key: ATTRIBUTES.people, value: peopleTokens(answerers, requests, requester) },
  ];
  const attributesText = JSON.stringify(attributes);
  if (attributesText !== desk.published.attributes) {
    upsertSearchAttributes(attributes as Parameters<typeof upsertSearchAttributes>[0]);
  }
  desk.published.attributes = attributesText;

  // With nothing open, the state attribute keeps the run out of lists, so the memo can stay as it is.
  if (open.length === 0) return;
  const summaries = open.map((request) => summarise(request, requester));
  const memoText = JSON.stringify(summaries);
  if (memoText !== desk.published.memo) upsertMemo({ [MEMO.open]: summaries });
  desk.published.memo = memoText;
}

/** Shows the open requests in the Temporal Web UI, and with none open puts back what it showed before. */
export function showOpenRequests(desk: Desk): void {
  const open = openRequests(desk.record);
  desk.published.ownDetails ??= getCurrentDetails();
  const descriptions = open.slice(0, 3).map((request) => describeRequest(request, desk.record.runId));
  setCurrentDetails(descriptions.join('\n\n') || desk.published.ownDetails);
  if (open.length === 0) desk.published.ownDetails = undefined;
}
