/**
 * Which jobs the workers of a shared queue have. Each list that has ever been served is a signal to one workflow that
 * no worker runs, and a worker names its own in its identity. So a list counts for as long as its workers poll, and
 * nobody has to take it back.
 */

import { type Client, WorkflowClient } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';
import { SIGNALS, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { shortHash } from '../../workflows/core/values/hash.js';
import { isObject } from '../../workflows/core/values/json.js';
import { isNotFound } from './faults.js';
import { pollersOf } from './pollers.js';

export interface Roster {
  taskQueue: string;
  jobs: string[];
}

const WORKFLOW_ID = 'countersign-rosters';

/** Without the codec, since a namespace's deployments can differ in theirs. Every run's id shows these names anyway. */
const plainly = ({ connection, options: { namespace } }: Client): WorkflowClient =>
  new WorkflowClient({ connection, namespace });

/** What a worker with these jobs adds to its identity. */
export const markOf = ({ taskQueue, jobs }: Roster): string =>
  ` jobs:${shortHash([taskQueue, ...jobs.toSorted()].join(' '))}`;

const isRoster = (value: unknown): value is Roster =>
  isObject(value) && typeof value.taskQueue === 'string' && Array.isArray(value.jobs);

/** The newest first. */
export async function readRosters(temporal: Client): Promise<Roster[]> {
  const history = await plainly(temporal)
    .getHandle(WORKFLOW_ID)
    .fetchHistory()
    .catch((error: unknown) => (isNotFound(error) ? undefined : Promise.reject(error)));
  return (history?.events ?? [])
    .flatMap((event) => event.workflowExecutionSignaledEventAttributes?.input?.payloads ?? [])
    .map((payload) => defaultPayloadConverter.fromPayload(payload))
    .filter(isRoster)
    .reverse();
}

/** Adds those that are not `known` yet. */
export async function addRosters(temporal: Client, rosters: Roster[], known: Roster[]): Promise<void> {
  const marks = new Set(known.map(markOf));
  const added = rosters.filter((roster) => !marks.has(markOf(roster)));
  if (added.length === 0) return;
  await plainly(temporal).signalWithStart(WORKFLOWS.rosters, {
    workflowId: WORKFLOW_ID,
    taskQueue: WORKFLOWS.rosters,
    signal: SIGNALS.roster,
    signalArgs: added,
    staticSummary: 'Which jobs share which queue',
  });
}

/** Those that a worker polls for now, each once. */
export async function servedAmong(temporal: Client, rosters: Roster[]): Promise<Roster[]> {
  const queues = [...new Set(rosters.map(({ taskQueue }) => taskQueue))];
  const identities = (await Promise.all(queues.map((queue) => pollersOf(temporal, queue)))).flat();
  const byMark = new Map(rosters.map((roster) => [markOf(roster), roster]));
  return [...byMark].flatMap(([mark, roster]) =>
    identities.some((identity) => identity.includes(mark)) ? roster : [],
  );
}
