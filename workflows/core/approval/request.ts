/** The life of one request: opened, asked again, closed. Time is passed in. */

import type {
  ActionRecord,
  Claim,
  Decision,
  RequestAttempt,
  RequestKind,
  RequestRecord,
  RunRecord,
} from '../protocol/record.js';
import { BOUNDS } from '../values/bounds.js';
import { shorten } from '../values/json.js';
import type { AskSettings } from './ask-options.js';

export type Subject = Pick<
  RequestRecord,
  | 'id'
  | 'kind'
  | 'question'
  | 'reason'
  | 'round'
  | 'details'
  | 'allowed'
  | 'revisionsLeft'
  | 'edited'
  | 'stage'
  | 'editor'
  | 'decideMany'
  | 'requester'
  | 'onBehalfOf'
>;

export function outcomeQuestion({ name, undo }: Pick<ActionRecord, 'name' | 'undo'>): string {
  const what = `${undo ? 'The undo of' : 'The action'}${name === undefined ? '' : ` "${name}"`}`;
  return `${what} may or may not have happened. Check the system that it acts on: was it done?`;
}

export const REQUEST_KINDS: RequestKind[] = ['confirmation', 'case', 'outcome', 'stopped'];

/** Once something may have been done, silence ends nothing. */
export const followsAction = ({ kind }: Pick<RequestRecord, 'kind'>): boolean =>
  kind === 'outcome' || kind === 'stopped';

export const outcomeDecisions = ({ claim }: Pick<RunRecord, 'claim'>): Decision[] =>
  holdsLocks(claim) ? ['done', 'not_done', 'release', 'comment'] : ['done', 'not_done', 'comment'];

export const holdsLocks = (claim?: Claim): claim is Claim => !!claim && claim.locks.length > 0 && !claim.releasedBy;

export const iso = (ms: number): string => new Date(ms).toISOString();

export const openRequests = ({ requests }: Pick<RunRecord, 'requests'>): RequestRecord[] =>
  requests.filter(({ status }) => status === 'open');

const msOf = (time: string | undefined): number => (time === undefined ? Infinity : Date.parse(time));

/** Without 0, 1, i, l and o, which are easily mistyped. */
const ID_LETTERS = '23456789abcdefghjkmnpqrstuvwxyz';

export function newRequestId(random: () => number): string {
  return Array.from({ length: 8 }, () => ID_LETTERS[Math.floor(random() * ID_LETTERS.length)]).join('');
}

/** The same id each time, from the random end of a UUID. */
export function requestIdFrom(uuid: string): string {
  const bytes = uuid.replaceAll('-', '').match(/../g) ?? [];
  return newRequestId(() => Number.parseInt(bytes.pop() ?? '0', 16) / 256);
}

export const currentAttempt = (request: RequestRecord): RequestAttempt => request.attempts.at(-1) as RequestAttempt;

/** When the current attempt runs out. */
export const expiryMs = (request: RequestRecord): number => msOf(currentAttempt(request).expiresAt);

function beginAttempt(request: RequestRecord, nowMs: number): RequestRecord {
  const attempt = request.attempts.length + 1;
  const retriesLeft = request.maxAttempts - attempt;
  const endless = followsAction(request) && retriesLeft === 0;
  const expiresAt = endless ? undefined : iso(Math.min(nowMs + request.timeoutMs, msOf(request.deadline)));
  const joining = request.backup?.fromAttempt === attempt ? request.backup.approvers : [];
  return {
    ...request,
    approvers: [...new Set([...request.approvers, ...joining])],
    attempts: [...request.attempts, { attempt, retriesLeft, askedAt: iso(nowMs), expiresAt }],
  };
}

function endAttempt(request: RequestRecord, reason: RequestAttempt['reason']): RequestRecord {
  return { ...request, attempts: [...request.attempts.slice(0, -1), { ...currentAttempt(request), reason }] };
}

/** Someone who is asked from the start never joins later, so the record can tell when each person was first asked. */
function backupOf({ approvers, backup }: AskSettings): RequestRecord['backup'] {
  const joining = backup?.approvers.filter((approver) => !approvers.includes(approver)) ?? [];
  return backup && joining.length > 0 ? { ...backup, approvers: joining } : undefined;
}

export function openRequest(subject: Subject, terms: AskSettings, nowMs: number): RequestRecord {
  const { requesterMayApprove, deadlineMs, ...asking } = terms;
  const request: RequestRecord = {
    ...subject,
    ...asking,
    backup: backupOf(terms),
    question: shorten(subject.question, BOUNDS.textLength),
    status: 'open',
    barred: requesterMayApprove ? undefined : subject.requester,
    votes: [],
    deadline: deadlineMs === undefined ? undefined : iso(nowMs + deadlineMs),
    attempts: [],
    notices: [],
    openedAt: iso(nowMs),
  };
  return beginAttempt(request, nowMs);
}

export function closeRequest(
  request: RequestRecord,
  status: Exclude<RequestRecord['status'], 'open'>,
  reason: RequestAttempt['reason'],
  nowMs: number,
): RequestRecord {
  return { ...endAttempt(request, reason), status, closedAt: iso(nowMs) };
}

export function spendAttempt(request: RequestRecord, reason: 'silence' | 'unrecognised', nowMs: number): RequestRecord {
  if (currentAttempt(request).retriesLeft === 0) return closeRequest(request, 'exceeded_max_retries', reason, nowMs);
  return beginAttempt(endAttempt(request, reason), nowMs);
}

/**
 * The request as it stood at `atMs`. A new attempt is timed from `nowMs`, when people can be reminded, so a long
 * outage of the workers spends one attempt and not all of them.
 */
export function advance(request: RequestRecord, atMs: number, nowMs: number): RequestRecord {
  if (request.status !== 'open' || atMs < expiryMs(request)) return request;
  const deadlineMs = msOf(request.deadline);
  const spentFirst = currentAttempt(request).retriesLeft === 0 && expiryMs(request) < deadlineMs;
  if (atMs >= deadlineMs && !spentFirst) return closeRequest(request, 'timeout', 'deadline', nowMs);
  return spendAttempt(request, 'silence', nowMs);
}

/** When silence from now on would end the request. */
export function lastMoment(request: RequestRecord): string | undefined {
  if (followsAction(request)) return undefined;
  const spentMs = expiryMs(request) + currentAttempt(request).retriesLeft * request.timeoutMs;
  return iso(Math.min(spentMs, msOf(request.deadline)));
}

/** How a request that is over ended. Only a person's no is a rejection. */
export function confirmationStatus({
  status,
  decision,
}: RequestRecord): 'approved' | 'rejected' | 'exceeded_max_retries' | 'timeout' {
  if (status === 'decided') return decision === 'approve' ? 'approved' : 'rejected';
  return status === 'timeout' ? status : 'exceeded_max_retries';
}
