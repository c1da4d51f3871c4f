/** Keeps a run's record, within its limits. */

import { isJobRun } from '../approval/access.js';
import type { ReadAnswer } from '../approval/answer.js';
import { type Judgement, refused } from '../approval/judge.js';
import { iso } from '../approval/request.js';
import type { RequestRecord, RunRecord } from '../protocol/record.js';
import { BOUNDS } from '../values/bounds.js';
import { canonical, shorten, sizeInBytes } from '../values/json.js';

export function newRecord(
  run: Pick<RunRecord, 'runId' | 'job' | 'key' | 'requester' | 'onBehalfOf' | 'input' | 'startedAt'>,
): RunRecord {
  const empty = { rounds: [], facts: {}, evidence: [], requests: [], answers: [], moreRefusals: 0, cost: 0 };
  return { format: 2, ...run, status: 'working', ...empty };
}

export function withRequest(requests: RequestRecord[], changed: RequestRecord): RequestRecord[] {
  return requests.map((request) => (request.id === changed.id ? changed : request));
}

/** Refuses a comment that the record has no room for. */
export function limitComments({ answers }: RunRecord, { decision }: ReadAnswer, judgement: Judgement): Judgement {
  if (decision !== 'comment' || judgement.verdict.status !== 'counted') return judgement;
  const comments = answers.filter((old) => old.decision === 'comment' && old.verdict.status === 'counted');
  if (comments.length < BOUNDS.comments) return judgement;
  return { verdict: refused('not_allowed', `A run takes at most ${BOUNDS.comments} comments.`) };
}

/** The parts of the record that an answer changes. */
export function enter(
  record: RunRecord,
  { id, requestId, answer, decision, by, channel, note, atMs, signed = false, signature }: ReadAnswer,
  { verdict, request }: Judgement,
): Pick<RunRecord, 'requests' | 'answers' | 'moreRefusals'> {
  const { answers, moreRefusals } = record;
  const requests = request ? withRequest(record.requests, request) : record.requests;
  const refusals = answers.filter((old) => old.verdict.status !== 'counted').length;
  if (!request && refusals >= BOUNDS.recordedRefusals) return { requests, answers, moreRefusals: moreRefusals + 1 };
  const kept = request || !note ? note : shorten(note, 200);
  const entry = {
    id,
    requestId,
    answer,
    decision,
    by,
    channel,
    note: kept,
    at: iso(atMs),
    verdict,
    signed,
    signature: request && signature,
  };
  return { requests, answers: [...answers, entry], moreRefusals };
}

type Display = Pick<RunRecord, 'draft' | 'facts' | 'evidence' | 'links'>;

/** New facts for the record. The requests so far keep the ones that they showed. */
export function withDisplay(
  { facts, evidence, links, requests }: RunRecord,
  display: Display,
): Display & Pick<RunRecord, 'requests'> {
  const shown = { facts, evidence, links };
  const isSame = requests.length === 0 || canonical(shown) === canonical({ ...display, draft: undefined });
  return { ...display, requests: isSame ? requests : requests.map((request) => ({ shown, ...request })) };
}

const withoutShown = (request: RequestRecord): RequestRecord =>
  request.shown === undefined ? request : { ...request, shown: undefined, shownOmitted: true };

export const withoutDetails = (request: RequestRecord): RequestRecord =>
  request.details === undefined ? request : { ...request, details: undefined, detailsOmitted: true };

/** Sheds the details of requests that are over, and then those requests themselves. */
function fitRequests(record: RunRecord, excessBytes: number): RunRecord {
  // With room to say what is left out.
  let excess = excessBytes + 200;
  const slimmed = record.requests.map((request) => {
    if (excess <= 0 || request.status === 'open') return request;
    const slim = withoutDetails(request);
    excess -= sizeInBytes(request) - sizeInBytes(slim);
    return slim;
  });
  const omitted = new Set<string>();
  for (const request of slimmed) {
    if (excess <= 0) break;
    if (request.status === 'open') continue;
    omitted.add(request.id);
    const answers = record.answers.filter(({ requestId }) => requestId === request.id);
    for (const part of [request, ...answers]) excess -= sizeInBytes(part);
  }
  const requests = slimmed.filter(({ id }) => !omitted.has(id));
  const answers = record.answers.filter(({ requestId }) => !omitted.has(requestId));
  const reason = `The record has no room for its ${omitted.size} oldest requests.`;
  return { ...record, requests, answers, ...(omitted.size > 0 && { requestsOmitted: omitted.size, reason }) };
}

/** Makes a record fit in one payload, oldest parts first. What a job's run drops stays in its history. */
export function fitRecord(record: RunRecord): RunRecord {
  let excess = sizeInBytes(record) - BOUNDS.recordBytes;
  if (excess <= 0) return record;
  if (!isJobRun(record)) return fitRequests(record, excess);
  const requests = record.requests.map((request) => {
    if (excess <= 0 || request.status === 'open') return request;
    const slim = withoutShown(withoutDetails(request));
    excess -= sizeInBytes(request) - sizeInBytes(slim);
    return slim;
  });
  const rounds = record.rounds.map((round) => {
    if (excess <= 0) return round;
    const slim = { ...round, draft: undefined, draftOmitted: round.draft !== undefined, plan: [], tasks: [] };
    excess -= sizeInBytes(round) - sizeInBytes(slim);
    return slim;
  });
  if (excess <= 0) return { ...record, requests, rounds };
  return { ...record, requests: requests.map((request) => ({ ...request, shownOmitted: true })), rounds, facts: {} };
}
