/** Every name that crosses Temporal. Stored histories hold them, so none may change. */

export const WORKFLOWS = {
  job: 'countersignJob',
  review: 'countersignReview',
  prepare: 'countersignPrepare',
  memory: 'countersignMemory',
  notices: 'countersignNotices',
} as const;

export const SIGNALS = { answer: 'countersign.answer', cancel: 'countersign.cancel' } as const;

export const QUERIES = {
  open: 'countersign.open',
  record: 'countersign.record',
  verdict: 'countersign.verdict',
  rounds: 'countersign.rounds',
} as const;

/** The search attributes that a namespace needs, with their types. */
export const ATTRIBUTES = {
  job: { name: 'CountersignJob', type: 'KEYWORD' },
  /** The kind of the open request, or `acting` from the last reads before the action, or else `working`. */
  state: { name: 'CountersignState', type: 'KEYWORD' },
  /** The ids of the run's latest requests. */
  requests: { name: 'CountersignRequests', type: 'KEYWORD_LIST' },
  /** Hashes of who may answer now, and of who may read the run. */
  people: { name: 'CountersignPeople', type: 'KEYWORD_LIST' },
} as const;

export const MEMO = { open: 'countersign.open', start: 'countersign.start' } as const;

/** Each job has a queue of its own, so a queue without pollers means that no worker serves the job. */
export const taskQueueOf = (job: string): string => `countersign/${job}`;

/** There is one strategy memory for each task queue. */
export const memoryIdOf = (taskQueue: string): string => `memory:${taskQueue}`;

/** A restart is the next generation under a new id, so Temporal settles a race between two restarts. */
export const runIdOf = (job: string, key: string, generation = 1): string =>
  generation === 1 ? `${job}/${key}` : `${job}~${generation}/${key}`;

export const jobOfRun = (runId: string): string => runId.split(/[~/]/, 1)[0] as string;

export const reviewIdOf = (runId: string, label: number | string): string => `review-${label}:${runId}`;
