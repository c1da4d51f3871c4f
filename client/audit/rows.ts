import type { RequestRecord, Round, RunRecord } from '../../workflows/core/protocol/record.js';

/** One event of a run, for a spreadsheet. */
export interface AuditRow {
  at: string;
  event: string;
  round?: number;
  request?: string;
  /** The task, check or decision that the event is about. */
  subject?: string;
  /** A person or an agent. */
  who?: string;
  channel?: string;
  attempt?: number;
  result?: string;
  message?: string;
  note?: string;
  duration_ms?: number;
  cost?: number;
  /** An input, a fact, a draft or a result, as JSON. */
  data?: string;
}

const json = (value: unknown): string | undefined => JSON.stringify(value);

function roundRows({ round, endedAt: at, tasks, passed, problems, ...rest }: Round): AuditRow[] {
  const rows: Omit<AuditRow, 'at'>[] = [
    { event: 'plan', data: json(rest.plan) },
    ...tasks.flatMap(({ task, why, attempts }) =>
      attempts.map(({ agent, result, error, durationMs, cost }, index) => ({
        event: 'attempt',
        subject: task,
        who: agent,
        attempt: index + 1,
        result,
        message: error,
        note: index === 0 ? why : undefined,
        duration_ms: durationMs,
        cost,
      })),
    ),
    ...(rest.draft !== undefined || rest.draftOmitted
      ? [
          {
            event: 'draft',
            subject: rest.origin,
            who: rest.editedBy,
            result: rest.draftOmitted ? 'omitted' : undefined,
            data: json(rest.draft),
          },
        ]
      : []),
    ...passed.map((subject) => ({ event: 'check', subject, result: 'passed' })),
    ...problems.map(({ code, message, unfixable }) => ({
      event: 'problem',
      subject: code,
      result: unfixable ? 'unfixable' : 'failed',
      message,
    })),
  ];
  return rows.map((row) => ({ ...row, at, round }));
}

function requestRows(request: RequestRecord): AuditRow[] {
  const { id, round, kind, approvers, quorum, details, closedAt } = request;
  const rows: AuditRow[] = [
    {
      at: request.openedAt,
      event: 'request',
      subject: kind,
      who: approvers.join(', '),
      message: request.question,
      note: request.reason,
      data: json({ quorum, details }),
    },
    ...request.attempts.map(({ askedAt, attempt, reason }) => ({
      at: askedAt,
      event: 'asked',
      attempt,
      result: reason,
    })),
    ...request.notices.map(({ at, event, channel, attempt, status, error }) => ({
      at,
      event: 'notice',
      subject: event,
      channel,
      attempt,
      result: status,
      message: error,
    })),
  ];
  if (closedAt) {
    rows.push({
      at: closedAt,
      event: 'request_closed',
      subject: request.decision,
      who: request.decidedBy?.join(', '),
      result: request.status,
      note: request.note,
    });
  }
  return rows.map((row) => ({ ...row, round, request: id }));
}

/** A run's events in order of time, then what it rested on, and last its status. */
export function auditRowsOf(record: RunRecord, exportedAt: string): AuditRow[] {
  const { action, endedAt } = record;
  const answers = record.answers.map(({ at, requestId, decision, answer, by, channel, note, verdict }) => ({
    at,
    event: 'answer',
    request: requestId,
    subject: decision ?? answer,
    who: by,
    channel,
    result: verdict.status === 'refused' ? `refused: ${verdict.reason}` : verdict.status,
    message: verdict.message,
    note,
  }));
  const events: AuditRow[] = [...record.rounds.flatMap(roundRows), ...answers, ...record.requests.flatMap(requestRows)];
  if (action) {
    const { startedAt, idempotencyKey, approvedBy, outcome, settledBy, error, result } = action;
    events.push({
      at: startedAt,
      event: 'action',
      subject: idempotencyKey,
      who: approvedBy.join(', '),
      data: json(record.draft),
    });
    if (outcome !== 'started') {
      events.push({
        at: action.endedAt ?? startedAt,
        event: 'action_outcome',
        who: settledBy,
        result: outcome,
        message: error,
        data: json(result),
      });
    }
  }
  const at = endedAt ?? exportedAt;
  return [
    {
      at: record.startedAt,
      event: 'run_started',
      subject: record.key,
      who: record.requester,
      data: json(record.input),
    },
    ...events.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)),
    ...Object.entries(record.facts).map(([subject, fact]) => ({ at, event: 'fact', subject, data: json(fact) })),
    ...record.evidence.map((subject) => ({ at, event: 'evidence', subject })),
    ...(record.moreRefusals > 0 ? [{ at, event: 'more_refusals', data: json(record.moreRefusals) }] : []),
    { at, event: endedAt ? 'run_ended' : 'run_open', result: record.status, message: record.reason, cost: record.cost },
  ];
}
