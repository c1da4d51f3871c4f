/** The state that a workflow's `confirm()` calls share, and the limits that keep it within Temporal's. */

import { workflowInfo } from '@temporalio/workflow';
import { iso, openRequests } from '../core/approval/request.js';
import { newRecord, withoutDetails } from '../core/record/entries.js';
import { BOUNDS } from '../core/values/bounds.js';
import { CountersignError } from '../core/values/error.js';
import { replaysFormat1 } from '../format-1/patch.js';
import { answerQueries, newRunState, type RunState, replaceRequest, takeAnswers } from './run-state.js';

/** Temporal terminates a workflow whose history passes 50 MiB. */
const MOST_HISTORY_BYTES = 40 * 1024 * 1024;

export interface OwnState extends RunState {
  /** The size of the question and details of each request that still holds its details. */
  heldBytes: Map<string, number>;
}

/** Each workflow has a `globalThis` of its own, while this module may be shared between workflows. */
const STATE = Symbol.for('countersign.state');

export function ownState(): OwnState {
  const holder = globalThis as { [STATE]?: OwnState };
  if (!holder[STATE]) {
    const { workflowId, workflowType, startTime } = workflowInfo();
    const record = newRecord({ runId: workflowId, job: workflowType, startedAt: iso(startTime.getTime()) });
    holder[STATE] = { ...newRunState(record), published: { fully: true }, heldBytes: new Map() };
    takeAnswers(holder[STATE]);
    answerQueries(holder[STATE]);
  }
  return holder[STATE];
}

function limitPassed({ record, heldBytes }: OwnState, bytes: number, notifies: boolean): string | undefined {
  const open = openRequests(record);
  if (open.length >= BOUNDS.openRequests)
    return `A workflow may have at most ${BOUNDS.openRequests} requests open at once. Wait for some to end.`;
  const total = open.reduce((sum, { id }) => sum + (heldBytes.get(id) ?? 0), bytes);
  if (total > BOUNDS.openRequestBytes)
    return `The open requests' questions and details would be ${total} bytes, over the limit of ${BOUNDS.openRequestBytes}. Wait for some to end.`;
  if (notifies && workflowInfo().historySize > MOST_HISTORY_BYTES)
    return `The workflow's history is over the limit of ${MOST_HISTORY_BYTES} bytes, and each notice adds to it. Continue as new.`;
  return undefined;
}

export function requireRoom(state: OwnState, bytes: number, notifies: boolean): void {
  const fault = limitPassed(state, bytes, notifies);
  if (fault && !replaysFormat1()) throw new CountersignError('invalid_option', fault);
}

/** Lets go of the oldest details that no record could hold, so that a long workflow does not grow with them. */
export function hold(state: OwnState, id: string, bytes: number): void {
  const { heldBytes } = state;
  let excess = [...heldBytes.set(id, bytes).values()].reduce((sum, held) => sum + held, -BOUNDS.recordBytes);
  for (const request of state.record.requests) {
    if (excess <= 0) return;
    if (request.status === 'open' || !heldBytes.has(request.id)) continue;
    excess -= heldBytes.get(request.id) ?? 0;
    heldBytes.delete(request.id);
    replaceRequest(state, withoutDetails(request));
  }
}
