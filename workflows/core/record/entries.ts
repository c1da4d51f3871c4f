/** Keeps a run's record, within its limits. */

import type { ReadAnswer } from '../approval/answer.js';
import { type Judgement, refused } from '../approval/judge.js';
import { iso } from '../approval/request.js';
import type { RequestRecord, RunRecord } from '../protocol/record.js';
import { BOUNDS } from '../values/bounds.js';
import { shorten, sizeInBytes } from '../values/json.js';

export function newRecord(
  run: Pick<RunRecord, 'runId' | 'job' | 'key' | 'requester' | 'input' | 'startedAt'>,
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
  { id, requestId, answer, decision, by, channel, note, atMs }: ReadAnswer,
  { verdict, request }: Judgement,
): Pick<RunRecord, 'requests' | 'answers' | 'moreRefusals'> {
  const { answers, moreRefusals } = record;
  const requests = request ? withRequest(record.requests, request) : record.requests;
  const refusals = answers.filter((old) => old.verdict.status !== 'counted').length;
  if (!request && refusals >= BOUNDS.recordedRefusals) return { requests, answers, moreRefusals: moreRefusals + 1 };
  const kept = request || !note ? note : shorten(note, 200);
  const entry = { id, requestId, answer, decision, by, channel, note: kept, at: iso(atMs), verdict };
  return { requests, answers: [...answers, entry], moreRefusals };
}

/** Makes a record fit in one payload. What is dropped, oldest first, stays in the run's history. */
export function fitRecord(record: RunRecord): RunRecord {
  let excess = sizeInBytes(record) - BOUNDS.recordBytes;
  if (excess <= 0) return record;
  const rounds = record.rounds.map((round) => {
    if (excess <= 0) return round;
    const slim = { ...round, draft: undefined, draftOmitted: round.draft !== undefined, plan: [], tasks: [] };
    excess -= sizeInBytes(round) - sizeInBytes(slim);
    return slim;
  });
  return { ...record, rounds, facts: excess > 0 ? {} : record.facts };
}
