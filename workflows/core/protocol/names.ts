/** Every name that crosses Temporal. Stored histories hold them, so none may change. */

import { shortHash } from '../values/hash.js';

export const WORKFLOWS = {
  job: 'countersignJob',
  review: 'countersignReview',
  prepare: 'countersignPrepare',
  describe: 'countersignDescribe',
  /** No worker runs it: it only holds a memo. */
  bookmark: 'countersignBookmark',
  /** Nor this one, which is open for as long as an agent's token stands. */
  token: 'countersignToken',
  /** Nor this one, whose signals say which jobs share which queue. */
  rosters: 'countersignRosters',
  /** Nor this one, which changes whenever an operator has steered. */
  steered: 'countersignSteered',
  memory: 'countersignMemory',
  keeper: 'countersignKeeper',
  notices: 'countersignNotices',
} as const;

export const SIGNALS = {
  answer: 'countersign.answer',
  cancel: 'countersign.cancel',
  /** From a keeper: the run now holds the lock that it waited for. */
  turn: 'countersign.turn',
  /** From a worker: an action has ended after all. */
  late: 'countersign.late',
  roster: 'countersign.roster',
  steered: 'countersign.steered',
} as const;

export const QUERIES = {
  open: 'countersign.open',
  record: 'countersign.record',
  verdict: 'countersign.verdict',
  rounds: 'countersign.rounds',
} as const;

/** The search attributes that a namespace needs, with their types. */
export const ATTRIBUTES = {
  job: { name: 'CountersignJob', type: 'KEYWORD' },
  /** The kind of the open request, or `acting` from the last reads before the action, or the run's ending, or else `working`. */
  state: { name: 'CountersignState', type: 'KEYWORD' },
  /** The ids of the run's latest requests. */
  requests: { name: 'CountersignRequests', type: 'KEYWORD_LIST' },
  /** Hashes of who may answer now, who may read the run, and who was involved. */
  people: { name: 'CountersignPeople', type: 'KEYWORD_LIST' },
} as const;

export const MEMO = {
  open: 'countersign.open',
  start: 'countersign.start',
  bookmark: 'countersign.bookmark',
  token: 'countersign.token',
} as const;

const OWN_QUEUE = 'countersign/';
const SHARED_QUEUE = 'countersign-shared/';

/** A job has a queue of its own, unless it names one to share. */
export const taskQueueOf = (job: string, queue?: string): string =>
  queue === undefined ? OWN_QUEUE + job : SHARED_QUEUE + queue;

export const isShared = (taskQueue: string): boolean => taskQueue.startsWith(SHARED_QUEUE);

/** A job's strategy memory is named after the job's own queue, wherever it runs. A team's worker has one for its queue. */
export const memoryIdOf = (taskQueue: string): string => `memory:${taskQueue}`;

export const STEERED: Placed = { workflowId: 'countersign-steered', taskQueue: WORKFLOWS.steered };

/** Temporal on Postgres takes no longer id. */
const ID_BYTES = 255;
/** Leaves room for the longest job's name, a generation and the label of a review. */
const KEPT_BYTES = 140;

const bytesOf = (text: string): number => new TextEncoder().encode(text).length;

/** An id that would be too long keeps the start of its name, and a hash of all of it. */
function fittedId(prefix: string, name: string): string {
  if (bytesOf(prefix + name) <= ID_BYTES) return prefix + name;
  const kept = [...name].slice(0, KEPT_BYTES);
  while (bytesOf(kept.join('')) > KEPT_BYTES) kept.pop();
  return `${prefix}${kept.join('')}~${shortHash(name)}`;
}

export const restartPrefixOf = (job: string): string => `${job}~`;

const prefixOf = (job: string, generation: number): string =>
  generation === 1 ? `${job}/` : `${restartPrefixOf(job)}${generation}/`;

/** A restart is the next generation under a new id, so Temporal settles a race between two restarts. */
export const runIdOf = (job: string, key: string, generation = 1): string => fittedId(prefixOf(job, generation), key);

/** The ids that a run may be stored under: 0.1.0 shortened none, and some servers take longer ones. */
export const storedRunIdsOf = (job: string, key: string, generation: number): string[] => [
  ...new Set([runIdOf(job, key, generation), prefixOf(job, generation) + key]),
];

export const jobOfRun = (runId: string): string => runId.split(/[~/]/, 1)[0] as string;

export interface Placed {
  workflowId: string;
  taskQueue: string;
}

export const inputCheckIdOf = (job: string, unique: string): string => `check-input:${job}:${unique}`;

/** Whose run, review or input check it is. A job's own queue says so whatever the id. */
export const jobOfWorkflow = ({ workflowId, taskQueue }: Placed): string =>
  taskQueue.startsWith(OWN_QUEUE)
    ? taskQueue.slice(OWN_QUEUE.length)
    : (/^(?:review-\d+:|check-input:)?([^~/:]*)/.exec(workflowId)?.[1] as string);

/** `name` is the key, or what a long one was shortened to. */
export function partsOfRunId(runId: string): { generation: number; name: string } {
  const [prefix = '', generation = '1'] = /^[^~/]*(?:~(\d{1,6}))?\//.exec(runId) ?? [];
  return { generation: Number(generation), name: runId.slice(prefix.length) };
}

/** The ids that a run's earlier generations may have, oldest first. It takes the key since a long one is not in the id. */
export function earlierRunIdsOf(runId: string, key: string): string[] {
  const earlier = Array.from({ length: partsOfRunId(runId).generation - 1 }, (_, index) => index + 1);
  return earlier.flatMap((generation) => storedRunIdsOf(jobOfRun(runId), key, generation));
}

/** As 0.1.0 wrote it, which counted characters where Temporal counts bytes. */
export const unfittedReviewIdOf = (runId: string, label: number | string): string =>
  `review-${label}:${runId.slice(0, 230)}`;

export function reviewIdOf(runId: string, label: number | string): string {
  const unfitted = unfittedReviewIdOf(runId, label);
  return bytesOf(unfitted) <= ID_BYTES && !/\p{Cs}/u.test(unfitted) ? unfitted : fittedId(`review-${label}:`, runId);
}
