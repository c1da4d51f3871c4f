/** The events of a run from its first go-ahead on: each call of an action or an undo, and what people said of it. */

import { callsOf } from '../acting/procedure.js';
import type { ActionRecord, Claim, RequestRecord, RunRecord } from '../protocol/record.js';
import type { RunEvent } from './event-types.js';

function claimEvents({ locks, spends }: Claim, at: string): RunEvent[] {
  const spent = spends.map((data): RunEvent => ({ type: 'spend', at, subject: data.rule.limit, data }));
  return locks.length > 0 ? [{ type: 'lock', at, subject: locks }, ...spent] : spent;
}

function skipEvents({
  id: request,
  action,
  decision,
  decidedBy: who = [],
  note,
  closedAt: at,
}: RequestRecord): RunEvent[] {
  if (decision !== 'skip' || !action || !at) return [];
  return [{ type: 'skip', at, request, subject: action.name, who, result: action.undo ? 'undo' : 'action', note }];
}

function startEvents(call: ActionRecord, { draft, claim, requests }: RunRecord, isFirst: boolean): RunEvent[] {
  const start = { at: call.startedAt, subject: call.idempotencyKey, note: call.name };
  const orderedBy = requests.find(({ decision }) => decision === 'undo')?.decidedBy ?? [];
  if (call.undo) return [{ type: 'undo', ...start, who: orderedBy }];
  return [
    { type: 'action', ...start, who: call.approvedBy, data: isFirst ? draft : undefined },
    ...(claim && isFirst ? claimEvents(claim, call.startedAt) : []),
  ];
}

/** `settling` holds the events of the requests about the call's outcome. */
function endEvents(call: ActionRecord, settling: RunEvent[]): RunEvent[] {
  const { name: subject, undo, startedAt, endedAt = startedAt, outcome, settledBy, error, result, late } = call;
  const reported: RunEvent[] = late
    ? [
        {
          type: 'late_result',
          at: late.at,
          subject,
          undo,
          result: late.outcome,
          message: late.error,
          data: late.result,
        },
      ]
    : [];
  if (outcome === 'started') return [...reported, ...settling];
  const ended: RunEvent = {
    type: undo ? 'undo_outcome' : 'action_outcome',
    ...{ at: endedAt, subject, who: settledBy === undefined ? [] : [settledBy] },
    ...{ result: outcome, message: error, data: result },
  };
  return outcome === 'unknown' ? [...reported, ended, ...settling] : [...reported, ...settling, ended];
}

export function callEvents(record: RunRecord, eventsOfRequest: (request: RequestRecord) => RunEvent[]): RunEvent[] {
  // A late result moves its call to the end of the record.
  const calls = callsOf(record).toSorted((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
  const callBefore = ({ openedAt }: RequestRecord): ActionRecord | undefined =>
    calls.findLast(({ startedAt }) => startedAt <= openedAt) ?? calls[0];
  const asked = (kind: RequestRecord['kind'], call?: ActionRecord): RunEvent[] =>
    record.requests
      .filter((request) => request.kind === kind && callBefore(request) === call)
      .flatMap((request) => [...eventsOfRequest(request), ...skipEvents(request)]);
  if (calls.length === 0) return [...asked('outcome'), ...asked('stopped')];
  return calls.flatMap((call, index) => [
    ...startEvents(call, record, index === 0),
    ...endEvents(call, asked('outcome', call)),
    ...asked('stopped', call),
  ]);
}
