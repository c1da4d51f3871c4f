/** Several actions under one approval. What stands is worked out from the calls on the record, and from nothing else. */

import type { ActionRecord, ProcedureAction, RunRecord, RunStatus } from '../protocol/record.js';
import type { Json } from '../values/json.js';

type Acted = Pick<RunRecord, 'action' | 'earlierActions' | 'actions'>;

/** One action of several, or its undo. */
export interface Turn {
  name: string;
  undo?: boolean;
}

export const callsOf = ({ earlierActions = [], action }: Acted): ActionRecord[] =>
  action ? [...earlierActions, action] : earlierActions;

const isSameCall = (a: Pick<ActionRecord, 'startedAt'>, b: ActionRecord): boolean => a.startedAt === b.startedAt;

function statusOf({ name, skippedBy }: ProcedureAction, calls: ActionRecord[]): ProcedureAction['status'] {
  const own = calls.filter((call) => call.name === name);
  const open = own.find(({ outcome }) => outcome === 'started' || outcome === 'unknown');
  if (open) return open.outcome as 'started' | 'unknown';
  const effect = own.findLast(({ outcome }) => outcome === 'done');
  if (effect) return effect.undo ? 'undone' : 'done';
  if (skippedBy) return 'skipped';
  return own.length > 0 ? 'not_done' : 'pending';
}

export const progressOf = (record: Acted): ProcedureAction[] | undefined =>
  record.actions?.map((action) => ({ ...action, status: statusOf(action, callsOf(record)) }));

/** Makes this call the record's latest, whether it is new or has changed. */
export function withCall<Record extends Acted>(record: Record, action: ActionRecord): Record {
  const earlier = callsOf(record).filter((call) => record.actions && !isSameCall(call, action));
  const next = { ...record, action, earlierActions: earlier.length > 0 ? earlier : undefined };
  return { ...next, actions: progressOf(next) };
}

/** The run's own entry for a call that a go-ahead tells of, where it has one. */
export const knownCall = (record: Acted, action: Pick<ActionRecord, 'startedAt'>): ActionRecord | undefined =>
  callsOf(record).find((call) => !record.actions || isSameCall(action, call));

/** Whether anything that the run did may still be in effect. It then counts against limits, and its key cannot restart. */
export function mayStand(record: Acted): boolean {
  const progress = progressOf(record);
  if (progress) return progress.some(({ status }) => ['done', 'started', 'unknown'].includes(status));
  return record.action !== undefined && record.action.outcome !== 'not_done';
}

export const resultsOf = (record: Acted): Record<string, Json> =>
  Object.fromEntries(
    callsOf(record).flatMap(({ name = '', undo, outcome, result }) =>
      outcome === 'done' && !undo && result !== undefined ? [[name, result]] : [],
    ),
  );

/** The next action in order, or while undoing the latest one that stands and can be undone. */
export function nextTurn(record: Acted, undoing: boolean): Turn | undefined {
  const progress = progressOf(record) ?? [];
  const next = undoing
    ? progress.findLast(({ status, undoable, keptBy }) => status === 'done' && undoable && !keptBy)
    : progress.find(({ status }) => status === 'pending' || status === 'not_done');
  return next && { name: next.name, undo: undoing || undefined };
}

export const describeTurn = ({ name, undo }: Partial<Turn>): string =>
  `${undo ? 'the undo of' : 'the action'}${name === undefined ? '' : ` "${name}"`}`;

export function endingOf(record: Acted): { status: RunStatus; reason: string } {
  const progress = progressOf(record) ?? [];
  const named = (wanted: ProcedureAction['status'][]): string =>
    progress.flatMap(({ name, status }) => (wanted.includes(status) ? name : [])).join(', ');
  const [done, undone, rest] = [named(['done']), named(['undone']), named(['pending', 'not_done', 'skipped'])];
  const parts = [done && `Done: ${done}.`, undone && `Undone: ${undone}.`, rest && `Not done: ${rest}.`];
  const reason = parts.filter(Boolean).join(' ');
  if (done) return { status: undone || rest ? 'partly_done' : 'completed', reason };
  return { status: undone ? 'undone' : 'action_failed', reason };
}
