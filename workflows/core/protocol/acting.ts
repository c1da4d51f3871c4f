/** What passes between a run and the activity that acts for it. */

import type { Facts } from '../review/facts.js';
import type { Json } from '../values/json.js';
import type { ActionRecord, Claim, Problem, TaskRecord } from './record.js';
import type { JobSpec, ReviewSpec, Ruling } from './spec.js';

export interface Vote {
  by: string;
  groups?: string[];
  /** The request's attempt in which it was given, which says whether backup approvers had been asked. */
  attempt: number;
  signature?: string;
}

/**
 * The point of no return. It is stored as the activity's heartbeat details before the action is called, and Temporal
 * takes those only from an attempt that it has not given up. So a lost attempt without it has certainly not acted.
 */
export interface GoAhead {
  action: ActionRecord;
  claim?: Claim;
  idempotent: boolean;
}

export interface ActionAttempt {
  spec: ReviewSpec;
  key: string;
  input: Json;
  requester?: string;
  onBehalfOf?: string;
  /** As they were approved, with the draft. */
  facts: Facts;
  /** As people saw them, where sources that lapse nothing have changed since. */
  shown?: Facts;
  /** None where the policy needed nobody. */
  votes: Vote[];
  overridden: string[];
  settlers: string[];
  /** What an earlier attempt left held while it waited for a further lock. */
  held?: Claim;
  /** An earlier attempt may have acted, and this one repeats it. */
  repeats?: GoAhead;
  /** It only reads and checks. */
  looks?: boolean;
  /** The approved actions, where there are several. */
  actions?: JobSpec['actions'];
  /** Of several actions: the call before this one, and what this one is. Absent for the first. */
  follows?: GoAhead;
  turn?: {
    name: string;
    undo?: boolean;
    results: Record<string, Json>;
    /** Nothing stands, so it is cleared as a first action is. */
    rereads: boolean;
    undoSignature?: string;
  };
}

/**
 * Why an approval does not hold.
 * - `facts`: a source gives something else.
 * - `rework`: so does one that a task rests on, which must run again before anything is checked.
 * - `checks`: a check, a read or the job itself has a problem.
 * - `policy`: today's policy wants other votes.
 * - `unsigned`: a vote has no signature that this worker can verify.
 * - `blocked`: a limit, a lock, an outage or the key's earlier run is in the way, which makes a case.
 * - `automatic_limit`: a limit on what needs nobody is reached, so people are asked.
 */
export type Obstacle = 'facts' | 'rework' | 'checks' | 'policy' | 'unsigned' | 'blocked' | 'automatic_limit';

export interface Lapse {
  is: 'lapsed';
  obstacle: Obstacle;
  /** More on the obstacle, as the end of a sentence. */
  detail?: string;
  /** Absent where no source has changed. */
  facts?: Facts;
  tasks: TaskRecord[];
  passed: string[];
  problems: Problem[];
  ruling?: Ruling;
  /** The job's settings, where they are why people are asked again. */
  today?: Pick<JobSpec, 'terms' | 'cases'>;
}

export interface ActionEnd {
  outcome: 'done' | 'not_done' | 'unknown';
  result?: Json;
  error?: string;
  /** The action said that it did nothing, so repeating it cannot help. */
  refused?: boolean;
}

export interface Called extends ActionEnd {
  is: 'called';
  goAhead: GoAhead;
  /** The facts that it acted on, where a source has changed without voiding the approval. */
  facts?: Facts;
  passed?: string[];
}

export type AttemptEnd =
  Called | Lapse | { is: 'waiting'; held: Claim; lock: string; runId: string } | { is: 'not_called'; error: string };

/** Stands in where nothing shows whether an attempt had its go-ahead. Doubt means that it may have acted. */
export function presumedGoAhead(
  { repeats, follows, votes, settlers, turn, actions }: ActionAttempt,
  startedAt: string,
): GoAhead {
  const approvedBy = votes.map(({ by }) => by);
  const action: ActionRecord = { outcome: 'started', idempotencyKey: '', approvedBy, settlers, recheck: [], startedAt };
  const call = { ...action, name: turn?.name ?? actions?.[0]?.name, undo: turn?.undo };
  return { claim: follows?.claim, action: call, ...repeats, idempotent: false };
}

export const isGoAhead = (details: unknown): details is GoAhead =>
  typeof (details as GoAhead | undefined)?.action?.idempotencyKey === 'string';
