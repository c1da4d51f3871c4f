import { getCurrentDetails, setCurrentDetails, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import { openRequests } from '../core/approval/request.js';
import { describeRequest } from '../core/approval/web-ui-text.js';
import { ATTRIBUTES, MEMO } from '../core/protocol/names.js';
import type { RequestRecord } from '../core/protocol/record.js';
import { type ListedState, peopleTokens, requestIds, summarise, withInvolved } from '../core/record/listing.js';
import { replaysFormat1 } from '../format-1/patch.js';
import type { RunState } from './run-state.js';

/** Each write holds every open request, so past this many, changes that come together share one. */
const MANY_OPEN = 10;

function publishAttributes(
  state: RunState,
  open: RequestRecord[],
  listedState: ListedState,
  settlers?: string[],
): void {
  const { job, requests, requester } = state.record;
  const answerers = open.length > 0 ? open.flatMap(({ approvers }) => approvers) : (settlers ?? []);
  // Histories hold each write, so what counts as a change is fixed. Requesters come with requests, and so add none.
  const asked = requests.map(({ approvers }) => ({ approvers }));
  const people = peopleTokens(answerers, asked, requests.at(-1)?.requester ?? requester);
  const version = JSON.stringify([listedState, requestIds(requests), people]);
  if (version === state.published.attributes) return;
  Object.assign(state.published, { attributes: version, state: listedState });

  // An attribute has room for only the last of these.
  const openLast = [...requests.filter(({ status }) => status !== 'open'), ...open];
  const concerned = [...answerers, ...open.flatMap((request) => request.requester ?? [])];
  const tokens = peopleTokens(concerned, openLast, requester);
  upsertSearchAttributes([
    { key: ATTRIBUTES.job, value: job },
    { key: ATTRIBUTES.state, value: listedState },
    { key: ATTRIBUTES.requests, value: requestIds(openLast) },
    { key: ATTRIBUTES.people, value: state.published.fully ? withInvolved(tokens, state.record) : tokens },
  ]);
}

function publishNow(state: RunState, settlers?: string[]): void {
  const open = openRequests(state.record);
  if (state.published.attributes === undefined && open.length === 0 && !settlers) return;
  publishAttributes(state, open, open[0]?.kind ?? (settlers ? 'acting' : 'working'), settlers);

  // With nothing open, the state attribute keeps the run out of lists, so the memo can stay as it is.
  if (open.length === 0) return;
  const summaries = open.map((request) => summarise(request, state.record));
  const memoText = JSON.stringify(summaries);
  if (memoText !== state.published.memo) upsertMemo({ [MEMO.open]: summaries });
  state.published.memo = memoText;
}

/**
 * Brings lists up to date. Each write costs a history event and a write to the server's index, so only changes are sent.
 *
 * @param settlers Once the action may start: who would settle its outcome if the run were terminated.
 */
export function publish(state: RunState, settlers?: string[]): void {
  if (openRequests(state.record).length <= MANY_OPEN || replaysFormat1()) publishNow(state, settlers);
  else {
    state.published.due ??= Promise.resolve().then(() => {
      state.published.due = undefined;
      publishNow(state, settlers);
    });
  }
}

/** Lets a search find a job's run by how it ended. One that closes while it is listed as acting has completed. */
export function publishEnding(state: RunState): void {
  const { published, record } = state;
  const goesWithoutSaying = record.status === 'completed' && published.state === 'acting';
  if (published.fully && !goesWithoutSaying) publishAttributes(state, [], record.status);
}

/** Shows the open requests in the Temporal Web UI, and with none open puts back what it showed before. */
export function showOpenRequests(state: RunState): void {
  const open = openRequests(state.record);
  state.published.ownDetails ??= getCurrentDetails();
  const descriptions = open.slice(0, 3).map((request) => describeRequest(request, state.record.runId));
  setCurrentDetails(descriptions.join('\n\n') || state.published.ownDetails);
  if (open.length === 0) state.published.ownDetails = undefined;
}
