/** What an agent is told of its call. */

import type { ProcedureAction, RunRecord } from '../../workflows/core/protocol/record.js';
import { type Change, changesBetween } from '../../workflows/core/values/changes.js';
import type { Json } from '../../workflows/core/values/json.js';

export type CallStatus =
  | 'done'
  | 'pending'
  | 'refused'
  | 'rejected'
  | 'expired'
  | 'cancelled'
  | 'failed'
  | 'unknown'
  | 'undone'
  | 'partly_done';

export interface CallReport {
  /** Only `done` is success. */
  status: CallStatus;
  /** All of the rest in words, for a model that is shown only text. */
  message: string;
  /** Absent where the arguments were refused before a run began. */
  runId?: string;
  /** What the action returned. */
  result?: Json;
  /** People changed the call. These are the arguments that were acted on. */
  edited?: { by: string[]; arguments: Json; changes: Change[] };
  /** Why it was `refused`. */
  problems?: { code: string; message: string }[];
  /** Who approved or rejected it. */
  by?: string[];
  /** Their reason for rejecting it, or what went wrong. */
  reason?: string;
  /** Of a `pending` call: the request that people have to answer, if there is one now. */
  requestId?: string;
  /** Where there are several: how far each has got. */
  actions?: Pick<ProcedureAction, 'name' | 'status'>[];
  /** This is the reply to an earlier, identical call that had no id. Nothing was run or asked again. */
  replay?: boolean;
}

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

export function refusal(problems: NonNullable<CallReport['problems']>): CallReport {
  const listed = problems.map(({ code, message }) => `[${code}] ${message}`);
  return { status: 'refused', message: sentences('Refused, and nothing was done.', ...listed), problems };
}

export function pendingReport(requestId?: string): CallReport {
  const state = requestId ? 'waits for a person to decide' : 'is under way';
  return { status: 'pending', message: `Pending: the call ${state}. It is not done, and has not failed.`, requestId };
}

export const asReplay = (report: CallReport): CallReport => ({
  ...report,
  message: `Replay of an identical call: nothing was run or asked again. ${report.message}`,
  replay: true,
});

function editOf({ rounds, input, draft = null }: RunRecord): CallReport['edited'] {
  const by = [...new Set(rounds.flatMap(({ editedBy }) => editedBy ?? []))];
  if (by.length === 0) return undefined;
  const proposed = rounds.findLast(({ origin }) => origin === 'agents')?.draft ?? input;
  const changes = changesBetween(proposed, draft);
  return changes.length > 0 ? { by, arguments: draft, changes } : undefined;
}

function done({ action }: RunRecord): CallReport {
  const { result, approvedBy: by = [] } = action ?? {};
  const message = sentences(
    by.length > 0 ? `Done, approved by ${by.join(', ')}.` : 'Done.',
    result !== undefined && result !== null && `Result: ${JSON.stringify(result)}`,
  );
  return { status: 'done', message, result, by };
}

function outcomeOf(record: RunRecord): CallReport {
  const { status, reason, requests, rounds, action, endedAt } = record;
  const last = requests.at(-1);
  const said = (status: CallStatus, text: string, why = reason): CallReport => ({
    ...{ status, message: sentences(text, why), reason: why },
  });
  if (status === 'action_unknown') {
    return said(
      'unknown',
      'Unknown: the call may or may not have taken effect. A person has to find out. Do not try it again.',
      '',
    );
  }
  if (!endedAt) return pendingReport(last?.status === 'open' ? last.id : undefined);
  switch (status) {
    case 'completed':
      return done(record);
    case 'refused':
      return refusal((rounds.at(-1)?.problems ?? []).map(({ code, message }) => ({ code, message })));
    case 'rejected': {
      const by = last?.decidedBy ?? [];
      const why = last?.note ? `Reason: ${last.note}` : 'No reason was given.';
      const message = `Rejected by ${by.join(', ')}, and nothing was done. ${why}`;
      return { status, message, by, reason: last?.note };
    }
    case 'timeout':
    case 'exceeded_max_retries':
      return said('expired', 'Expired: nobody decided in time, and nothing was done.');
    case 'undone':
      return said(status, 'Undone: it could not be finished, and what had been done was taken back.');
    case 'partly_done':
      return said(status, 'Only partly done. Do not try it again.');
    case 'action_failed':
      return said('failed', 'Failed: the action did not take effect.', action?.error ?? reason);
    default:
      // Whatever else ended the run, "nothing was done" must be true.
      if ([action, ...(record.earlierActions ?? [])].some((call) => call && call.outcome !== 'not_done'))
        return said('unknown', `Unknown: the run is ${status}, and may have taken effect. Do not try it again.`);
      return status === 'cancelled' || status === 'terminated'
        ? said('cancelled', 'Withdrawn, and nothing was done.')
        : said('failed', 'Failed, and nothing was done.');
  }
}

export function reportOf(record: RunRecord): CallReport {
  const outcome = outcomeOf(record);
  const edited = editOf(record);
  const actions = record.action && record.actions?.map(({ name, status }) => ({ name, status }));
  const message = sentences(
    outcome.message,
    edited && `Edited by ${edited.by.join(', ')}, so that the arguments were ${JSON.stringify(edited.arguments)}.`,
    actions && `Actions: ${actions.map(({ name, status }) => `${name} ${status}`).join(', ')}.`,
  );
  // Frameworks store this, and some take only plain JSON, with nothing undefined.
  const report = { ...outcome, message, reason: outcome.reason || undefined, runId: record.runId, edited, actions };
  return JSON.parse(JSON.stringify(report));
}
