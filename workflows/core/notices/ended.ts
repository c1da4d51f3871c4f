import type { EndedNotice } from '../protocol/notices.js';
import type { ActionRecord, RunRecord } from '../protocol/record.js';

function outcomeOf({ name, undo, outcome, result, error, approvedBy, settledBy }: ActionRecord): EndedNotice['action'] {
  return { name, undo, outcome, result, error, approvedBy, settledBy };
}

export function endedNotice(record: RunRecord, id: string, endedAt: string): EndedNotice {
  const { runId, job, key, requester, status, reason, draft, rounds, action, actions } = record;
  const ending = { status, reason, endedAt, action: action && outcomeOf(action), actions };
  return { id, event: 'ended', runId, job, key, requester, draft, problems: rounds.at(-1)?.problems ?? [], ...ending };
}
