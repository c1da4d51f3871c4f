/** Who may answer, and what an answer does. Every channel's answers pass through `judge`. */

import type { Decision, FieldError, Refusal, RequestRecord, RunRecord, Verdict } from '../protocol/record.js';
import { decidedAs, pastTense } from '../record/wording.js';
import { shorten } from '../values/json.js';
import { quoted } from '../values/options.js';
import { isAmong, normalise, type Person } from '../values/people.js';
import { isBarred } from './access.js';
import type { ReadAnswer } from './answer.js';
import { advance, closeRequest, currentAttempt, openRequests, spendAttempt } from './request.js';

export interface Judgement {
  verdict: Verdict;
  /** The request afterwards, where the answer changed it. */
  request?: RequestRecord;
}

export const refused = (reason: Refusal, message: string): Verdict => ({ status: 'refused', reason, message });

export const malformed = (fault: string): Verdict => refused('malformed', `The answer is malformed: ${fault}.`);

/** Why this person's vote would not count, if it would not. */
export function whyNot(
  request: Pick<RequestRecord, 'approvers' | 'barred' | 'onBehalfOf' | 'votes' | 'stage' | 'editor'>,
  person: Person,
): Refusal | undefined {
  const name = normalise(person.name);
  if (isBarred(request, name)) return 'own_request';
  if (!isAmong(person, request.approvers)) return 'not_an_approver';
  if (name === request.editor) return 'own_edit';
  return request.votes.includes(name) || request.stage?.approvedBy.includes(name) ? 'repeated' : undefined;
}

/** The verdict on an answer that names no open request. */
export function lateVerdict({ requests, status }: Pick<RunRecord, 'requests' | 'status'>, requestId: string): Verdict {
  const request = requests.find(({ id }) => id === requestId);
  const open = openRequests({ requests }).at(-1);
  // In a team's own workflow, another request is another question, and perhaps for other people.
  const instead =
    open && (open.round !== undefined || open.kind === 'outcome') ? ` The open request is ${open.id}.` : '';
  if (!request) {
    if (open) return refused('stale', `This run has no request ${requestId}.${instead}`);
    return refused('no_open_request', `Nothing waits for an answer: the run's status is ${status}.`);
  }
  const { decision, decidedBy: by = [] } = request;
  if (decision === 'edit' || decision === 'send_back') {
    return refused('stale', `That draft was ${pastTense(decision)} by ${by.join(', ')}.${instead}`);
  }
  if (decision) {
    return {
      status: 'already_decided',
      decision,
      by,
      message: `Already ${decidedAs(decision, request.kind).toLowerCase()} by ${by.join(', ')}.${instead}`,
    };
  }
  if (request.status === 'cancelled' || request.status === 'terminated') {
    return refused(request.status, `The run was ${request.status}.`);
  }
  if (request.status === 'withdrawn') return refused('stale', 'The lookup or a late result has said what happened.');
  return expired(request);
}

function expired({ status, attempts }: RequestRecord): Verdict {
  const cause = status === 'timeout' ? 'its deadline passed' : `its ${attempts.length} attempts were spent`;
  return refused('expired', `The request is over: ${cause}.`);
}

export function refusalOfSender(
  request: RequestRecord,
  { by, groups, decision }: Pick<ReadAnswer, 'by' | 'groups' | 'decision'>,
): Verdict | undefined {
  const sender = { name: by, groups };
  const reason = whyNot(request, sender);
  if (reason === 'own_request') {
    const mayStill = decision === 'comment' || (decision === 'reject' && isAmong(sender, request.approvers));
    return mayStill ? undefined : refused(reason, `${by} asked for this run, so someone else must decide.`);
  }
  if (reason === 'not_an_approver') {
    const member = groups?.length ? shorten(` (in ${groups.map(quoted).join(', ')})`, 200) : '';
    return refused(reason, `${by}${member} is not among the approvers: ${request.approvers.join(', ')}.`);
  }
  if (!reason || decision !== 'approve') return undefined;
  if (reason === 'own_edit') return refused(reason, `${by} edited this draft, so someone else must approve it.`);
  return refused(reason, `${by} has approved ${request.votes.includes(by) ? 'this already' : 'an earlier stage'}.`);
}

function refusalOfContent(
  { kind, allowed, revisionsLeft = 0 }: RequestRecord,
  answer: ReadAnswer,
): Verdict | undefined {
  const { decision, note, rounds = 1 } = answer;
  if (!decision || !allowed.includes(decision)) {
    const why = kind === 'case' && decision === 'override' ? 'Not every problem of this case is overridable. ' : '';
    return refused('not_allowed', `${why}This request takes only: ${allowed.join(', ')}.`);
  }
  if (decision === 'send_back' && rounds > revisionsLeft) {
    return refused('not_allowed', `The run may have at most ${revisionsLeft} more rounds.`);
  }
  const needsNote = decision === 'override' || decision === 'comment' || decision === 'skip';
  return needsNote && !note ? refused('reason_required', `To ${decision}, add a note.`) : undefined;
}

function unrecognised(request: RequestRecord, { answer }: ReadAnswer, nowMs: number): Judgement {
  const next = spendAttempt(request, 'unrecognised', nowMs);
  const left = next.status === 'open' ? `Retries left: ${currentAttempt(next).retriesLeft}.` : 'No attempts are left.';
  return {
    request: next,
    verdict: refused('unrecognised', `${JSON.stringify(answer)} is neither yes nor no. ${left}`),
  };
}

function keptEdits({ edited }: RequestRecord, { decision, dropEdits }: ReadAnswer): string {
  if (decision !== 'send_back' || dropEdits || !edited) return '';
  const fields = edited.map((path) => path.join('.') || 'the whole draft').join(', ');
  return ` The agents cannot change what people have edited (${shorten(fields, 200)}) unless a send-back drops the edits.`;
}

function count(request: RequestRecord, answer: ReadAnswer, decision: Decision, nowMs: number): Judgement {
  const { by, note } = answer;
  if (decision === 'comment') return { request, verdict: { status: 'counted', message: 'Comment recorded.' } };
  if (decision === 'release') {
    const allowed = request.allowed.filter((other) => other !== 'release');
    const message = 'Counted: the locks are released. The question stays open.';
    return { request: { ...request, allowed, releasedBy: by }, verdict: { status: 'counted', message } };
  }
  const votes = decision === 'approve' ? [...request.votes, by] : request.votes;
  if (decision === 'approve' && votes.length < request.quorum) {
    const message = `Counted: ${votes.length} of ${request.quorum} approvals.`;
    return { request: { ...request, votes }, verdict: { status: 'counted', message } };
  }
  const decidedBy = decision === 'approve' ? votes : [by];
  return {
    request: { ...closeRequest(request, 'decided', 'answered', nowMs), votes, decision, decidedBy, note },
    verdict: {
      status: 'counted',
      message: `Counted: ${decidedAs(decision, request.kind).toLowerCase()}.${keptEdits(request, answer)}`,
    },
  };
}

export function judge(run: Pick<RunRecord, 'requests' | 'status'>, answer: ReadAnswer, nowMs: number): Judgement {
  if (answer.malformed) return { verdict: malformed(answer.malformed) };
  const open = openRequests(run).find(({ id }) => id === answer.requestId);
  if (!open) return { verdict: lateVerdict(run, answer.requestId) };

  // A late answer closes nothing: one that was sent in time may be queued behind it.
  const request = advance(open, answer.atMs, nowMs);
  if (request.status !== 'open') return { verdict: expired(request) };

  const wrongSender = refusalOfSender(request, answer);
  if (wrongSender) return { verdict: wrongSender };
  if (!answer.decision && request.kind === 'confirmation') return unrecognised(request, answer, nowMs);
  const wrongContent = refusalOfContent(request, answer);
  return wrongContent ? { verdict: wrongContent } : count(request, answer, answer.decision as Decision, nowMs);
}

export function describeFields(fields: FieldError[]): string {
  return fields.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join('; ');
}
