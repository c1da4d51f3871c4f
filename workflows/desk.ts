/** Takes a workflow's answers: each gets a verdict at once, in the order of arrival, and enters the record. */

import { type CancellationScope, defineQuery, defineSignal, setHandler } from '@temporalio/workflow';
import { type ReadAnswer, readAnswer } from './core/answer.js';
import { enter, fitRecord, limitComments, withRequest } from './core/ledger.js';
import { QUERIES, SIGNALS } from './core/names.js';
import type { RequestRecord, RunRecord, Verdict } from './core/record.js';
import { closeRequest, openRequests } from './core/request.js';
import { type Judgement, judge } from './core/rules.js';

const REMEMBERED_VERDICTS = 500;

export interface Desk {
  record: RunRecord;
  /** The scope that waits for each open request. */
  scopes: Map<string, CancellationScope>;
  /** An edit that counts if its draft is valid. Later answers queue behind it. */
  edit?: ReadAnswer;
  queue: ReadAnswer[];
  /** The answer that decided the latest request. */
  deciding?: ReadAnswer;
  /** Also of the answers that the record has no room for. */
  verdicts: Map<string, Verdict>;
  noticesInFlight: number;
  /** What the search attributes and the memo hold, and what the Web UI showed before a request opened. */
  published: { attributes?: string; memo?: string; ownDetails?: string };
}

export function newDesk(record: RunRecord): Desk {
  return { record, scopes: new Map(), queue: [], verdicts: new Map(), noticesInFlight: 0, published: {} };
}

export const requestOf = (desk: Desk, id: string): RequestRecord =>
  desk.record.requests.findLast((request) => request.id === id) as RequestRecord;

export function replaceRequest(desk: Desk, request: RequestRecord): void {
  desk.record.requests = withRequest(desk.record.requests, request);
}

export function withdraw(desk: Desk, id: string, status: 'cancelled' | 'withdrawn'): void {
  const request = requestOf(desk, id);
  if (request.status === 'open') replaceRequest(desk, closeRequest(request, status, 'withdrawn', Date.now()));
}

function verdictOf(desk: Desk, id: string): Verdict | undefined {
  return desk.verdicts.get(id) ?? desk.record.answers.find((answer) => answer.id === id)?.verdict;
}

function record(desk: Desk, answer: ReadAnswer, judgement: Judgement): void {
  Object.assign(desk.record, enter(desk.record, answer, judgement));
  if (judgement.request?.status === 'decided') desk.deciding = answer;
  if (answer.id === undefined) return;
  desk.verdicts.set(answer.id, judgement.verdict);
  if (desk.verdicts.size > REMEMBERED_VERDICTS) desk.verdicts.delete(desk.verdicts.keys().next().value as string);
}

function drain(desk: Desk): void {
  while (!desk.edit && desk.queue.length > 0) {
    const answer = desk.queue.shift() as ReadAnswer;
    if (answer.id !== undefined && verdictOf(desk, answer.id)) continue;
    if (desk.scopes.get(answer.requestId)?.consideredCancelled) withdraw(desk, answer.requestId, 'cancelled');
    const judgement = limitComments(desk.record, answer, judge(desk.record, answer, Date.now()));
    if (answer.decision === 'edit' && judgement.verdict.status === 'counted') desk.edit = answer;
    else record(desk, answer, judgement);
  }
}

/** Ends the wait for an edit's validation, with a refusal or else by judging it again. */
export function settleEdit(desk: Desk, refusal?: Verdict): void {
  const { edit } = desk;
  if (!edit) return;
  desk.edit = undefined;
  record(desk, edit, refusal ? { verdict: refusal } : judge(desk.record, edit, Date.now()));
  drain(desk);
}

/** Signals that came earlier are delivered now, and so find only the requests that are open already. */
export function listen(desk: Desk): void {
  setHandler(
    defineSignal<[unknown]>(SIGNALS.answer),
    (payload) => {
      desk.queue.push(readAnswer(payload, Date.now()));
      drain(desk);
    },
    { description: 'Answers a request: { "requestId", "answer", "by" }' },
  );
  setHandler(defineQuery<RequestRecord[]>(QUERIES.open), () => openRequests(desk.record), {
    description: 'The requests that wait for an answer',
  });
  setHandler(defineQuery<RunRecord>(QUERIES.record), () => fitRecord(desk.record), {
    description: 'The record so far',
  });
  setHandler(defineQuery<Verdict | null, [string]>(QUERIES.verdict), (id) => verdictOf(desk, id) ?? null, {
    description: 'The verdict on the answer with this id',
  });
}
