/** A run's record as a list of events. The command's story, the inbox's timeline and the CSV export only format it. */

import { followsAction } from '../approval/request.js';
import type { AnswerRecord, NoticeRecord, RequestKind, RequestRecord, Round, RunRecord } from '../protocol/record.js';
import { callEvents } from './event-calls.js';
import type { RunEvent } from './event-types.js';
import { clearedIn, factsAround, obstacleOf, overrideOf } from './hindsight.js';

const listOf = (name: string | undefined): string[] => (name === undefined ? [] : [name]);

function roundEvents(current: Round, record: RunRecord): RunEvent[] {
  const { round, endedAt: at, origin, plan, tasks, draft, draftOmitted, passed, problems } = current;
  const drafted = draft !== undefined || draftOmitted;
  const skipped = plan.filter((step) => !tasks.some(({ task }) => task === step));
  const [reused, notRun] = drafted ? [skipped, []] : [[], skipped];
  const when = { at, round };
  const events: RunEvent[] = [];

  if (origin === 'recheck' && !current.approvalStands)
    events.push({ ...obstacleOf(current), ...when, facts: factsAround(record, current) });
  events.push({ type: 'plan', ...when, data: plan, passed: passed.length, problems: problems.length, reused, notRun });
  for (const { task: subject, why, attempts } of tasks) {
    for (const [index, { agent, result, error: message, durationMs, cost }] of attempts.entries()) {
      const [attempt, note] = [index + 1, index === 0 ? why : undefined];
      events.push({
        type: 'attempt',
        ...when,
        subject,
        who: [agent],
        attempt,
        result,
        message,
        note,
        durationMs,
        cost,
      });
    }
  }
  if (drafted) {
    const before = record.rounds.find((other) => other.round === round - 1)?.draft;
    const result = draftOmitted ? 'omitted' : undefined;
    events.push({
      type: 'draft',
      ...when,
      subject: origin,
      who: listOf(current.editedBy),
      result,
      data: draft,
      before,
    });
  }
  const { ruledOut, met } = clearedIn(record, current);
  for (const subject of [ruledOut, met].filter(({ length }) => length > 0)) {
    events.push({ type: 'check', ...when, subject, result: 'passed', areCriteria: subject === met });
  }
  for (const problem of problems) {
    const { code: subject, message, unfixable } = problem;
    const overriddenBy = overrideOf(record, current, problem)?.decidedBy ?? [];
    events.push({
      type: 'problem',
      ...when,
      subject,
      result: unfixable ? 'unfixable' : 'failed',
      message,
      overriddenBy,
    });
  }
  return events;
}

function answerEvent(
  { at, requestId, decision, answer, by, channel, note, verdict, signed = false }: AnswerRecord,
  kind?: RequestKind,
): RunEvent {
  return {
    type: 'answer',
    at,
    request: requestId,
    subject: decision ?? answer,
    who: [by],
    channel,
    result: verdict.status === 'refused' ? `refused: ${verdict.reason}` : verdict.status,
    message: verdict.message,
    note,
    counted: verdict.status === 'counted' ? decision : undefined,
    kind,
    data: { signed },
  };
}

/**
 * Who was asked at the opening. A backup joins the end of `approvers`, in its own order. 0.1.0 also kept in `backup`
 * those who were approvers already, so the first approver, and whoever counted before the backup joined, always stay.
 */
function firstAsked({ approvers, backup, attempts }: RequestRecord, answers: AnswerRecord[]): string[] {
  const joinedAt = backup && backup.fromAttempt > 1 && attempts[backup.fromAttempt - 1]?.askedAt;
  if (!joinedAt) return approvers;
  const earlier = answers.filter(({ at, verdict }) => at < joinedAt && verdict.status === 'counted');
  const first = [...approvers];
  for (const name of backup.approvers.toReversed()) {
    if (first.length > 1 && first.at(-1) === name && !earlier.some(({ by }) => by === name)) first.pop();
  }
  return first;
}

export const isAfterClose = ({ event }: NoticeRecord): boolean => event === 'closed' || event === 'lapsed';

function noticeEvent({ at, event: subject, channel, attempt, status, error }: NoticeRecord, about = {}): RunEvent {
  return { type: 'notice', ...about, at, subject, channel, attempt, result: status, message: error };
}

function requestEvents(request: RequestRecord, record: RunRecord): RunEvent[] {
  const {
    id,
    round,
    kind,
    approvers,
    backup,
    attempts,
    maxAttempts,
    quorum,
    details,
    detailsOmitted,
    requester,
    closedAt,
  } = request;
  const about = { round, request: id };
  const answers = record.answers.filter(({ requestId }) => requestId === id);
  const first = firstAsked(request, answers);
  const joinsAt = backup?.fromAttempt ?? 1;

  const asked = attempts.map(({ attempt, askedAt: at, reason: result }, index): RunEvent => {
    const who = attempt < joinsAt ? first : approvers;
    const joined = attempt === joinsAt ? approvers.slice(first.length) : [];
    return {
      type: 'asked',
      ...about,
      at,
      attempt,
      maxAttempts,
      result,
      who,
      joined,
      after: attempts[index - 1]?.reason,
    };
  });
  const notices = (late: boolean): RunEvent[] =>
    request.notices.filter((notice) => isAfterClose(notice) === late).map((notice) => noticeEvent(notice, about));
  const { openedAt: at, question: message, reason, decision, decidedBy = [], status, note } = request;
  const closed: RunEvent[] = closedAt
    ? [
        {
          type: 'request_closed',
          ...about,
          at: closedAt,
          subject: decision,
          who: decidedBy,
          result: status,
          note,
          kind,
        },
      ]
    : [];
  return [
    {
      type: 'request',
      ...about,
      at,
      subject: kind,
      who: first,
      message,
      note: reason,
      data: { quorum, details, detailsOmitted, requester, stage: request.stage, editor: request.editor },
    },
    ...asked.slice(0, 1),
    ...answers.map((answer) => answerEvent(answer, kind)),
    ...asked.slice(1),
    ...notices(false),
    ...closed,
    ...notices(true),
  ];
}

/** What has happened in a run, in order of time. */
export function eventsOf(record: RunRecord): RunEvent[] {
  const { startedAt, endedAt, rounds, requests, answers, moreRefusals } = record;
  const asking = (wanted: (request: RequestRecord) => boolean): RunEvent[] =>
    requests.filter(wanted).flatMap((request) => requestEvents(request, record));
  const isAbout = (round: Round | undefined) => (request: RequestRecord) =>
    !followsAction(request) && rounds.find((other) => other.round === request.round) === round;

  // Much happens at one instant, so causes are listed before their effects, and the sort keeps that.
  const events: RunEvent[] = [
    ...rounds.flatMap((round) => [...roundEvents(round, record), ...asking(isAbout(round))]),
    ...asking(isAbout(undefined)),
    ...callEvents(record, (request) => requestEvents(request, record)),
    ...answers.filter(({ requestId }) => !requests.some(({ id }) => id === requestId)).map((one) => answerEvent(one)),
    ...(record.notices ?? []).map((notice) => noticeEvent(notice)),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));

  if (moreRefusals > 0) events.push({ type: 'more_refusals', at: events.at(-1)?.at ?? startedAt, data: moreRefusals });
  const { key, requester, input, status, reason, cost } = record;
  if (endedAt) events.push({ type: 'run_ended', at: endedAt, result: status, message: reason, cost });
  return [{ type: 'run_started', at: startedAt, subject: key, who: listOf(requester), data: input }, ...events];
}
