/** What a run publishes in its search attributes and memo, so that lists need no query. */

import { requestersOf } from '../approval/access.js';
import { currentAttempt, lastMoment } from '../approval/request.js';
import type { RequestKind, RequestRecord, RequestSummary, RunRecord, RunStatus } from '../protocol/record.js';
import { shortHash } from '../values/hash.js';
import { isObject, shorten } from '../values/json.js';
import { withMoneyAsText } from '../values/money.js';
import { type Person, rolesOf } from '../values/people.js';

/** The statuses that a run can end with. */
export const ENDINGS = [
  ...['completed', 'action_failed', 'undone', 'partly_done', 'refused', 'rejected'],
  ...['timeout', 'exceeded_max_retries', 'cancelled', 'terminated', 'failed'],
] as RunStatus[];

export type ListedState = RequestKind | RunStatus;

/** A search attribute holds 2 KiB. */
const MOST_ENTRIES = 120;
const SUMMARY_LENGTH = 300;

// No codec covers search attributes, so names stay out of them; hashes also need no quoting in a query.

/** Stands for a role that may answer now, or for the requester. */
export const answererToken = (role: string): string => `a${shortHash(role)}`;

/** Stands for a role that may read the run. */
export const readerToken = (role: string): string => `r${shortHash(role)}`;

/** Stands for someone who asked for the run, or who decided or voted in it. */
export const involvedToken = (name: string): string => `i${shortHash(name)}`;

/**
 * Among the people of a run that lists all who were involved, and any ending but `completed`. Most runs end so, and
 * are spared a write.
 */
export const FULLY_LISTED = 'full';

export function involvedIn(record: Pick<RunRecord, 'requester' | 'onBehalfOf' | 'requests'>): string[] {
  const ofRequests = record.requests.flatMap((request) => [
    ...requestersOf(request),
    ...request.votes,
    ...(request.decidedBy ?? []),
  ]);
  return [...new Set([...requestersOf(record), ...ofRequests])];
}

/** Who may see a run matters more, so where there is no room for both, it is not fully listed. */
export function withInvolved(people: string[], record: RunRecord): string[] {
  const tokens = [...people, FULLY_LISTED, ...involvedIn(record).map(involvedToken)];
  return tokens.length > MOST_ENTRIES ? people : tokens;
}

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

/** Whether a run's people name this person as a reader. Nothing, where the list was too long to hold everyone. */
export function listsReader(people: string[], person: Person): boolean | undefined {
  if (rolesOf(person).some((role) => people.includes(readerToken(role)))) return true;
  return people.length < MOST_ENTRIES ? false : undefined;
}

export const requestIds = (requests: RequestRecord[]): string[] => requests.slice(-MOST_ENTRIES).map(({ id }) => id);

/** A question about a problem or an outcome is the same for many runs, so this says which draft it is about. */
function subjectOf({ kind, round }: RequestRecord, record: RunRecord): string | undefined {
  const { requests, draft, input, moneySchemas } = record;
  if (kind === 'confirmation') return undefined;
  const asked = requests.findLast((other) => other.kind === 'confirmation' && other.round === round);
  const value = withMoneyAsText(
    draft === undefined ? moneySchemas?.input : moneySchemas?.draft,
    draft ?? input ?? null,
  );
  const fields = isObject(value) ? Object.entries(value) : [[draft === undefined ? 'input' : 'draft', value]];
  const text = asked?.question ?? fields.map(([name, field]) => `${name}: ${JSON.stringify(field)}`).join(', ');
  return shorten(text, SUMMARY_LENGTH) || undefined;
}

export function summarise(request: RequestRecord, record: RunRecord): RequestSummary {
  const {
    id,
    kind,
    question,
    approvers,
    requester = record.requester,
    barred,
    quorum,
    votes,
    openedAt,
    notices,
  } = request;
  return {
    ...{ id, kind, question: shorten(question, SUMMARY_LENGTH), approvers, requester, barred, quorum, votes, openedAt },
    about: subjectOf(request, record),
    decideMany: request.decideMany,
    onBehalfOf: request.onBehalfOf,
    stage: request.stage,
    editor: request.editor,
    retriesLeft: currentAttempt(request).retriesLeft,
    expiresAt: lastMoment(request),
    nobodyTold: notices.every(({ status }) => status === 'failed'),
  };
}
