import { shortHash } from '../values/hash.js';
import { isShared, jobOfWorkflow, type Placed } from './names.js';

/**
 * What goes first on a job's task queues when they have a backlog, so that runs end at the pace at which they begin
 * instead of all being half done.
 */
const PRIORITY_KEYS = {
  /** A caller waits for it. */
  inputCheck: 1,
  /** A run's notices, its last reads and its action. */
  jobActivity: 1,
  /** Its tasks inherit it. */
  review: 2,
  /** Last, at Temporal's default of 3. So is a run whose worker has gone. */
  run: undefined,
};

/**
 * Temporal empties a priority before it takes anything from the next, so on a shared queue one job's actions could hold
 * up the others' reviews for good. There, each kind of each job's work takes turns with the rest instead.
 */
export function priorityOf(
  work: keyof typeof PRIORITY_KEYS,
  workflow: Placed,
): { priorityKey?: number; fairnessKey?: string } {
  if (!isShared(workflow.taskQueue)) return { priorityKey: PRIORITY_KEYS[work] };
  // A key has at most 64 bytes, which a name alone can fill.
  return { fairnessKey: `${work}:${shortHash(jobOfWorkflow(workflow))}` };
}
