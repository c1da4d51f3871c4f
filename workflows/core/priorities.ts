/**
 * What goes first on a job's task queues when they have a backlog. New runs come last, at Temporal's default of 3, and
 * with them a run that no worker holds any more.
 * Runs then end at the pace at which workers take them up, instead of all being half done and out of the cache.
 */
export const PRIORITIES = {
  /** A caller waits for it. */
  inputCheck: { priorityKey: 1 },
  /** A run's notices, its last reads and its action. */
  jobActivity: { priorityKey: 1 },
  /** Its tasks inherit it. */
  review: { priorityKey: 2 },
} as const;
