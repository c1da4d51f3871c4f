/** What a run publishes in its search attributes and memo, so that lists need no query. */

import { currentAttempt, lastMoment } from '../approval/request.js';
import type { RequestKind, RequestRecord, RequestSummary } from '../protocol/record.js';
import { shortHash } from '../values/hash.js';
import { shorten } from '../values/json.js';

export type ListedState = RequestKind | 'acting' | 'working';

/** A search attribute holds 2 KiB. */
const MOST_ENTRIES = 120;

// No codec covers search attributes, so names stay out of them; hashes also need no quoting in a query.

/** Stands for a role that may answer now, or for the requester. */
export const answererToken = (role: string): string => `a${shortHash(role)}`;

/** Stands for a role that may read the run. */
export const readerToken = (role: string): string => `r${shortHash(role)}`;

export function peopleTokens(
  answerers: string[],
  requests: Pick<RequestRecord, 'approvers' | 'requester'>[],
  requester?: string,
): string[] {
  const own = requester === undefined ? [] : [requester];
  const parties = requests.toReversed().flatMap((request) => request.approvers.concat(request.requester ?? []));
  const readers = new Set([...own, ...parties]);
  const tokens = [...[...new Set([...own, ...answerers])].map(answererToken), ...[...readers].map(readerToken)];
  return tokens.slice(0, MOST_ENTRIES);
}

export const requestIds = (requests: RequestRecord[]): string[] => requests.slice(-MOST_ENTRIES).map(({ id }) => id);

export function summarise(request: RequestRecord, runRequester?: string): RequestSummary {
  const { id, kind, question, approvers, requester = runRequester, barred, quorum, votes, openedAt, notices } = request;
  return {
    ...{ id, kind, question: shorten(question, 300), approvers, requester, barred, quorum, votes, openedAt },
    onBehalfOf: request.onBehalfOf,
    stage: request.stage,
    editor: request.editor,
    retriesLeft: currentAttempt(request).retriesLeft,
    expiresAt: lastMoment(request),
    nobodyTold: notices.every(({ status }) => status === 'failed'),
  };
}
