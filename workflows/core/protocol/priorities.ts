/**
 * What goes first on a job's task queues when they have a backlog, so that runs end at the pace at which they begin
 * instead of all being half done. New runs come last, at Temporal's default of 3, and so do those whose worker has gone.
 */
export const PRIORITIES = {
  /** A caller waits for it. */
  inputCheck: { priorityKey: 1 },
  /** A run's notices, its last reads and its action. */
  jobActivity: { priorityKey: 1 },
  /** Its tasks inherit it. */
  review: { priorityKey: 2 },
} as const;
