/** Lists of runs and of open requests, from search attributes and memos. */

import { LRUCache } from 'lru-cache';
import { isPartyTo, requesterOf } from '../../workflows/core/approval/access.js';
import { openRequests, REQUEST_KINDS } from '../../workflows/core/approval/request.js';
import { ATTRIBUTES } from '../../workflows/core/protocol/names.js';
import type { RequestSummary } from '../../workflows/core/protocol/record.js';
import { answererToken, readerToken, summarise } from '../../workflows/core/record/listing.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { quoted, refuse } from '../../workflows/core/values/options.js';
import { normalise, type Person, rolesOf } from '../../workflows/core/values/people.js';
import { startMemoOf } from '../runs/executions.js';
import { INTERRUPTED_STATUSES, listedRequests, MID_ACTION_STATES, readInterrupted } from '../runs/interrupted.js';
import type { ClientContext } from '../temporal/context.js';
import { poll } from '../temporal/poll.js';
import { among, type Listed, literal, search } from '../temporal/search.js';
import type { Page, PendingFilter, PendingRequest, RunFilter, RunSummary } from '../types.js';

const { job: JOB, state: STATE, people: PEOPLE, requests: REQUESTS } = ATTRIBUTES;
export const REQUEST_ID = /^[a-z0-9]{8}$/;
const RUNNING = `ExecutionStatus = 'Running'`;
export const INTERRUPTED_IN_ACTION = `${among(STATE.name, MID_ACTION_STATES)} AND ${among('ExecutionStatus', INTERRUPTED_STATUSES)}`;
/** The index is written a moment after the run. */
const LOOKUP_WAITS_MS = [100, 400, 1000];

/** A closed workflow stays in the index as it was: also one that never acted, or whose run another has taken up. */
const nothingToSettle = new LRUCache<string, true>({ max: 10_000 });

export const jobOf = ({ searchAttributes, type }: Listed): string => String(searchAttributes[JOB.name] ?? type);

const ofJob = (job?: string): string | undefined => job && `${JOB.name} = ${literal(job.trim())}`;

export const ofPerson = (person: Person | undefined, tokenOf: (role: string) => string): string | undefined =>
  person && among(PEOPLE.name, rolesOf(person).map(tokenOf));

async function unsettledOf(context: ClientContext, run: Listed): Promise<RequestSummary[]> {
  if (nothingToSettle.has(run.runId)) return [];
  const latest = await context.temporal.workflow.getHandle(run.workflowId).describe();
  const record = latest.runId === run.runId ? await readInterrupted(context, latest) : undefined;
  const unsettled = record ? openRequests(record).map((request) => summarise(request, record)) : [];
  if (unsettled.length === 0) nothingToSettle.set(run.runId, true);
  return unsettled;
}

async function pendingIn(context: ClientContext, runs: Listed[]): Promise<PendingRequest[]> {
  const ofRun = async (run: Listed): Promise<PendingRequest[]> => {
    const requests = run.running ? listedRequests(run) : await unsettledOf(context, run);
    return requests.map((request) => ({
      ...request,
      requester: requesterOf(request),
      runId: run.workflowId,
      job: jobOf(run),
    }));
  };
  return (await Promise.all(runs.map(ofRun))).flat();
}

export async function listPending(context: ClientContext, filter: PendingFilter = {}): Promise<Page<PendingRequest>> {
  const { job, kind, person } = filter;
  if (kind !== undefined && !REQUEST_KINDS.includes(kind)) refuse('kind', `one of ${REQUEST_KINDS.join(', ')}`, kind);
  const waiting = `${among(STATE.name, kind ? [kind] : REQUEST_KINDS)} AND ${RUNNING}`;
  const state = !kind || kind === 'outcome' ? `((${waiting}) OR (${INTERRUPTED_IN_ACTION}))` : waiting;
  const { items, nextPageToken } = await search(context, [state, ofJob(job), ofPerson(person, answererToken)], filter);
  // The index holds hashes, and one entry for all of a workflow's requests.
  const concerns = (request: PendingRequest): boolean => !person || isPartyTo(request, person);
  return { items: (await pendingIn(context, items)).filter(concerns), nextPageToken };
}

export const summaryOf = (run: Listed): RunSummary => ({
  runId: run.workflowId,
  executionId: run.runId,
  job: jobOf(run),
  requester: startMemoOf(run)?.requester,
  startedAt: run.startTime.toISOString(),
  endedAt: run.closeTime?.toISOString(),
});

export async function listRuns(context: ClientContext, filter: RunFilter = {}): Promise<Page<RunSummary>> {
  const { job, from, to, finished, asked, person } = filter;
  const { items, nextPageToken } = await search(
    context,
    [
      ofJob(job) ?? `${JOB.name} IS NOT NULL`,
      from && `StartTime >= ${literal(from.toISOString())}`,
      to && `StartTime < ${literal(to.toISOString())}`,
      finished === false ? RUNNING : `ExecutionStatus != 'ContinuedAsNew'`,
      finished === true && `ExecutionStatus != 'Running'`,
      asked && `${REQUESTS.name} IS NOT NULL`,
      ofPerson(person, readerToken),
    ],
    filter,
  );
  return { items: items.filter((run) => !startMemoOf(run)?.settles).map(summaryOf), nextPageToken };
}

async function listedRunOf(context: ClientContext, id: string): Promise<string | undefined> {
  const { items } = await search(context, [`${REQUESTS.name} = ${literal(id)}`]);
  const runIds = [...new Set(items.map(({ workflowId }) => workflowId))];
  if (runIds.length <= 1) return runIds[0];
  throw new CountersignError(
    'invalid_option',
    `The runs ${runIds.join(' and ')} both have a request ${id}. Name the run.`,
  );
}

/** A run that was terminated in mid-action could not list the request about its outcome. */
async function interruptedRunOf(context: ClientContext, id: string): Promise<string | undefined> {
  const { items } = await search(context, [INTERRUPTED_IN_ACTION], { pageSize: 1000 });
  return (await pendingIn(context, items)).find((request) => request.id === id)?.runId;
}

export async function runOf(context: ClientContext, typed: string): Promise<string> {
  const id = normalise(typed);
  const look = async (isFirst: boolean): Promise<string | false | undefined> =>
    (await listedRunOf(context, id)) ?? (isFirst && interruptedRunOf(context, id));
  const runId = REQUEST_ID.test(id) && (await poll(LOOKUP_WAITS_MS, look));
  if (!runId) throw new CountersignError('not_found', `There is no request ${quoted(typed)}.`);
  return runId;
}
