/** Takes a workflow's answers: each gets a verdict at once, in the order of arrival, and enters the record. */

import { type CancellationScope, defineQuery, defineSignal, setHandler } from '@temporalio/workflow';
import { believed, type ReadAnswer, readAnswer } from '../core/approval/answer.js';
import { type Judgement, judge } from '../core/approval/judge.js';
import { noteRefusedChange, type RefusedChanges, refusalOfUnaware } from '../core/approval/refused-changes.js';
import { closeRequest, openRequests } from '../core/approval/request.js';
import type { Vote } from '../core/protocol/acting.js';
import { QUERIES, SIGNALS } from '../core/protocol/names.js';
import type { RequestRecord, RunRecord, Verdict } from '../core/protocol/record.js';
import type { JobSpec } from '../core/protocol/spec.js';
import { enter, fitRecord, limitComments, withRequest } from '../core/record/entries.js';
import type { ListedState } from '../core/record/listing.js';
import { asItWasJudged } from '../format-1/answers.js';
import { replaysFormat1 } from '../format-1/patch.js';
import type { Undelivered } from '../notices/outgoing.js';

const REMEMBERED_VERDICTS = 500;

export interface RunState {
  record: RunRecord;
  /** The scope that waits for each open request. */
  scopes: Map<string, CancellationScope>;
  /** An answer that counts if its signature, or its edit, is valid. Later answers queue behind it. */
  vetting?: ReadAnswer;
  /** Whether answers need their signatures verified. */
  verifies?(): boolean;
  queue: ReadAnswer[];
  /** The answer that decided the latest request. */
  deciding?: ReadAnswer;
  /** The approvals of the latest request that has any. */
  votes: Vote[];
  /** Also of the answers that the record has no room for. */
  verdicts: Map<string, Verdict>;
  refusedChanges: RefusedChanges;
  /** The notices that are on their way, oldest first. */
  outbox: Undelivered[];
  /** A job's notifiers, once the run has read its job. */
  notifiers?: JobSpec['notify'];
  /** What the search attributes and the memo hold, and what the Web UI showed before a request opened. */
  published: {
    attributes?: string;
    state?: ListedState;
    /** Whether they will say how it ended. A job's run that 0.1.0 began has no such write in its history. */
    fully?: boolean;
    memo?: string;
    ownDetails?: string;
    due?: Promise<void>;
  };
}

export function newRunState(record: RunRecord): RunState {
  const empty = { scopes: new Map(), queue: [], votes: [], verdicts: new Map(), refusedChanges: new Map() };
  return { record, ...empty, outbox: [], published: {} };
}

export const requestOf = (state: RunState, id: string): RequestRecord =>
  state.record.requests.findLast((request) => request.id === id) as RequestRecord;

export function replaceRequest(state: RunState, request: RequestRecord): void {
  state.record.requests = withRequest(state.record.requests, request);
}

export function withdraw(state: RunState, id: string, status: 'cancelled' | 'withdrawn'): void {
  const request = requestOf(state, id);
  if (request.status === 'open') replaceRequest(state, closeRequest(request, status, 'withdrawn', Date.now()));
}

function verdictOf(state: RunState, id: string): Verdict | undefined {
  return state.verdicts.get(id) ?? state.record.answers.find((answer) => answer.id === id)?.verdict;
}

function record(state: RunState, answer: ReadAnswer, judgement: Judgement): void {
  Object.assign(state.record, enter(state.record, answer, judgement));
  noteRefusedChange(state.refusedChanges, answer, judgement.verdict, Date.now());
  if (judgement.request?.status === 'decided') state.deciding = answer;
  if (answer.decision === 'approve' && judgement.request) {
    const { votes, attempts } = judgement.request;
    const vote = { by: answer.by, groups: answer.groups, attempt: attempts.length, signature: answer.signature };
    state.votes = [...(votes.length > 1 ? state.votes : []), vote];
  }
  if (answer.id === undefined) return;
  state.verdicts.set(answer.id, judgement.verdict);
  if (state.verdicts.size > REMEMBERED_VERDICTS) state.verdicts.delete(state.verdicts.keys().next().value as string);
}

function judgeNow(state: RunState, answer: ReadAnswer): Judgement {
  const judgement = limitComments(state.record, answer, judge(state.record, answer, Date.now()));
  const unaware = judgement.verdict.status === 'counted' && refusalOfUnaware(state.refusedChanges, answer);
  return unaware && !replaysFormat1() ? { verdict: unaware } : judgement;
}

function drain(state: RunState): void {
  while (!state.vetting && state.queue.length > 0) {
    const sent = state.queue.shift() as ReadAnswer;
    const answer = asItWasJudged(sent, believed(sent, state.record, Date.now()));
    if (answer.id !== undefined && verdictOf(state, answer.id)) continue;
    if (state.scopes.get(answer.requestId)?.consideredCancelled) withdraw(state, answer.requestId, 'cancelled');
    const judgement = judgeNow(state, answer);
    const isEdit = answer.decision === 'edit' && judgement.verdict.status === 'counted';
    if (isEdit || (!answer.malformed && state.scopes.has(answer.requestId) && state.verifies?.()))
      state.vetting = answer;
    else record(state, answer, judgement);
  }
}

/** Ends the wait for an answer's vetting, with a refusal or else by judging it again. */
export function endVetting(state: RunState, refusal?: Verdict): void {
  const { vetting: answer } = state;
  if (!answer) return;
  state.vetting = undefined;
  record(state, answer, refusal ? { verdict: refusal } : judgeNow(state, answer));
  drain(state);
}

/** Signals that came earlier are delivered now, and so find only the requests that are open already. */
export function takeAnswers(state: RunState): void {
  setHandler(
    defineSignal<[unknown]>(SIGNALS.answer),
    (payload) => {
      state.queue.push(readAnswer(payload, Date.now()));
      drain(state);
    },
    { description: 'Answers a request: { "requestId", "answer", "by" }' },
  );
}

/** Before a workflow's first wait, since a query can come during any, even one for a local activity. */
export function answerQueries(state: RunState): void {
  setHandler(defineQuery<RequestRecord[]>(QUERIES.open), () => openRequests(state.record), {
    description: 'The requests that wait for an answer',
  });
  setHandler(defineQuery<RunRecord>(QUERIES.record), () => fitRecord(state.record), {
    description: 'The record so far',
  });
  setHandler(defineQuery<Verdict | null, [string]>(QUERIES.verdict), (id) => verdictOf(state, id) ?? null, {
    description: 'The verdict on the answer with this id',
  });
}
