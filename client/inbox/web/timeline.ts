/** A run's record as one story, in the order in which things happened. */

import type {
  ActionRecord,
  AnswerRecord,
  RequestRecord,
  Round,
  RunRecord,
} from '../../../workflows/core/protocol/record.js';
import { DECIDED, KIND_NAMES, stateOf } from '../../../workflows/core/record/wording.js';
import { count, RUN_STATUSES, roleOf, type Tone } from './words.js';

export interface Moment {
  at: string;
  tone: Tone;
  title: string;
  detail?: string;
  round?: Round;
  requestId?: string;
}

function roundMoment(round: Round): Moment {
  const { problems, passed } = round;
  const result = problems.length > 0 ? count(problems.length, 'problem') : `${count(passed.length, 'check')} passed`;
  return {
    at: round.endedAt,
    tone: problems.length > 0 ? 'warn' : 'good',
    title: `Round ${round.round}: ${result}`,
    round,
  };
}

function answerMoment({ at, by, channel, answer, decision, note, verdict }: AnswerRecord): Moment {
  if (verdict.status !== 'counted' || !decision) {
    return { at, tone: 'plain', title: `“${answer}” from ${by} (${channel}) did not count`, detail: verdict.message };
  }
  const tone = decision === 'approve' ? 'good' : decision === 'reject' ? 'bad' : 'info';
  return { at, tone, title: `${DECIDED[decision]} by ${by} (${channel})`, detail: note };
}

function requestMoments(request: RequestRecord): Moment[] {
  const { id, kind, approvers, attempts, notices, closedAt, status } = request;
  const title = `${KIND_NAMES[kind]}: asked ${approvers.map(roleOf).join(', ')}`;
  return [
    { at: request.openedAt, tone: 'info', title, detail: request.question, requestId: id },
    ...attempts.slice(1).map(({ askedAt, attempt }): Moment => {
      return { at: askedAt, tone: 'plain', title: `Asked again, attempt ${attempt} of ${request.maxAttempts}` };
    }),
    ...notices.flatMap(({ at, channel, event, status, error }): Moment[] => {
      if (status === 'failed') return [{ at, tone: 'warn', title: `A notice by ${channel} failed`, detail: error }];
      const told = status === 'sent' && (event === 'asked' || event === 'reminded');
      return told ? [{ at, tone: 'plain', title: `Notice sent by ${channel}` }] : [];
    }),
    ...(closedAt && status !== 'decided' ? [{ at: closedAt, tone: 'warn' as const, title: stateOf(request) }] : []),
  ];
}

const OUTCOMES: Record<ActionRecord['outcome'], [string, Tone]> = {
  started: ['The action is running', 'info'],
  done: ['The action took effect', 'good'],
  not_done: ['The action did not take effect', 'bad'],
  unknown: ["The action's outcome is unknown", 'bad'],
};

function actionMoments({ startedAt, endedAt, outcome, approvedBy, error, settledBy }: ActionRecord): Moment[] {
  const [title, tone] = OUTCOMES[outcome];
  const authority =
    approvedBy.length > 0 ? `Approved by ${approvedBy.join(' and ')}.` : "The job's policy needed nobody.";
  const detail = [error, settledBy && `Settled by ${settledBy}.`].filter(Boolean).join(' ');
  return [
    { at: startedAt, tone: 'info', title: 'The action started', detail: authority },
    ...(outcome === 'started' ? [] : [{ at: endedAt ?? startedAt, tone, title, detail }]),
  ];
}

export function timelineOf(record: RunRecord): Moment[] {
  const { requester, startedAt, endedAt, action, answers, requests, rounds } = record;
  const [label, tone] = RUN_STATUSES[record.status];
  const asked = new Set(requests.map(({ id }) => id));
  // Several things can share one instant. The sort is stable, so this order settles those.
  const moments: Moment[] = [
    { at: startedAt, tone: 'plain', title: requester ? `Started by ${requester}` : 'Started' },
    ...rounds.map(roundMoment),
    ...requests.flatMap((request) => [
      ...requestMoments(request),
      ...answers.filter(({ requestId }) => requestId === request.id).map(answerMoment),
    ]),
    ...answers.filter(({ requestId }) => !asked.has(requestId)).map(answerMoment),
    ...(action ? actionMoments(action) : []),
    ...(endedAt ? [{ at: endedAt, tone, title: label, detail: record.reason }] : []),
  ];
  return moments.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
