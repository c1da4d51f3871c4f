/** The activities that workflows call, and what passes between them. Stored histories hold these names. */

import type { Fact, Facts } from '../review/facts.js';
import type { Choice, Failure, Outcome } from '../routing/outcome.js';
import type { Change } from '../values/changes.js';
import type { Json } from '../values/json.js';
import type { ActionAttempt, AttemptEnd } from './acting.js';
import type { ClaimFate } from './keeper.js';
import type { AnyNotice } from './notices.js';
import type { ActionRecord, Answer, Attempt, Claim, FieldError, Problem, RunRecord } from './record.js';
import type { JobSpec, ReviewSpec, Ruling, TaskSpec } from './spec.js';
import type { Described, Preparation, StartMemo } from './start.js';

/** The `type` of the failures that these activities throw. */
export const FAILURES = {
  /** Its details are the attempts that the activity made. */
  attempt: 'AttemptFailed',
  /** The worker has no such job, task or notifier. */
  changed: 'JobChanged',
  input: 'InvalidInput',
  /** A job's `lock` or limit function failed. */
  policy: 'PolicyFailed',
} as const;

export const NOTICE_TIMEOUT_MS = 30_000;
export const LOOKUP_TIMEOUT_MS = 30_000;
/** Nothing is stored while a worker runs ahead, so it starts calls only for so long, and waits for them only so long. */
export const RUN_AHEAD = { startsByMs: 1000, endsByMs: 11_000 } as const;

/** A task of a job, or without `job` a task that stands alone. */
export interface TaskAddress {
  job?: string;
  task: string;
}

/** What earlier rounds and people have said. */
export interface Feedback {
  problems: Problem[];
  notes: string[];
  previousDraft?: Json;
  /** People's edits, which every later draft keeps. */
  edits?: Change[];
}

export interface TaskCall extends TaskAddress {
  input: Json;
  /** By task name. */
  needs: Record<string, Json>;
  feedback?: Feedback;
  agent: string;
  /** The task's attempts before this activity, by any agent. */
  before: Attempt[];
  /** The task's faulted answers in earlier rounds. */
  faulted: Failure[];
  maxAttempts: number;
  timeoutMs: number;
  budgetLeft?: number;
  /** A review will say whether a success was one. */
  reviewed: boolean;
}

export interface CheckCall {
  job: string;
  input: Json;
  facts: Record<string, Json>;
  evidence: string[];
  /** The steps that the run knows of, and the one that wrote its draft. */
  steps: string[];
  draft: string;
}

export interface Checked {
  passed: string[];
  problems: Problem[];
  /** Absent where the draft cannot go to confirmation. */
  ruling?: Ruling;
}

export interface Assignments {
  choices: Record<string, Choice>;
  expectedMs: Record<string, number>;
}

export interface PlanCall {
  job: string;
  input: Json;
  round: number;
  problems: Problem[];
  plan?: string[];
  fresh: string[];
  faulted: Record<string, Failure[]>;
}

export type Planned = Assignments & { plan: string[] };

/** In 0.1.0's histories, the call before a round can have brought that round's plan along. */
export interface PlannedAhead {
  planned?: Planned;
}

export interface ReviewStart extends PlannedAhead {
  spec: ReviewSpec;
  input: Json;
  /** The rest continues an earlier review, after a person has asked for more or a fact has changed. */
  firstRound?: number;
  facts?: Facts;
  feedback?: Feedback;
  /** Each step's answers that a review has faulted. */
  faulted?: Record<string, Failure[]>;
}

export interface Calls {
  countersignPrepare(call: { job: string; inputs: Json[] }): Preparation[];
  countersignDescribe(call: { job: string }): Described;
  /** For a run that Countersign's client did not start. */
  countersignFindEarlier(call: { job: string; input: Json }): {
    earlier?: RunRecord;
    hashes: Pick<StartMemo, 'inputHash' | 'sentHash'>;
  };
  /**
   * Checks the input where there is one, and with `whole` that the job has a confirmation and an action.
   * For a guard, `parsed` is the draft where the input as it was sent is not one yet, and `invalid` says why it has none.
   */
  countersignDescribeJob(call: {
    job: string;
    input?: Json;
    whole?: boolean;
  }): JobSpec & PlannedAhead & { parsed?: Json; invalid?: string };
  /** `keys` gives the task name behind each key of its needs. */
  countersignDescribeTask(call: TaskAddress): { spec: TaskSpec; choice?: Choice; keys: Record<string, string> };
  /** Runs the job's plan function unless `plan` is given, and chooses agents for the steps that are not `fresh`. */
  countersignPlan(call: PlanCall): Planned;
  countersignChoose(call: TaskAddress & { before: Attempt[]; faulted: Failure[]; maxAttempts: number }): Choice | null;
  /** Without a fact, a quick task's attempt has failed. Any other task throws its failure, for Temporal to retry. */
  countersignTask(call: TaskCall): { fact?: Fact; attempts: Attempt[] };
  /** The replies to the calls that it could make, in the order of their arrival, each with its occasion's id. */
  countersignRunAhead(call: { review: ReviewStart }): [string, unknown][];
  /** Reports `successes` to the strategy memory too, unless a model reviewer is still to speak. */
  countersignCheck(call: CheckCall & { successes: Outcome[]; reviewerNext: boolean }): Checked & PlannedAhead;
  countersignCheckEdit(call: CheckCall & { edit: Json }): { fields: FieldError[] } | (Checked & { fact: Fact });
  countersignReport(call: { outcomes: Outcome[] }): null;
  countersignNotify(call: { channel: string; notice: AnyNotice }): { receipt?: Json };
  /** Takes the locks, reads the sources, checks, reserves the limits, gets the go-ahead and acts. It is tried once. */
  countersignAttemptAction(call: ActionAttempt): AttemptEnd;
  /** Changes what the run holds at the keepers. */
  countersignKeep(call: { claim: Claim; fate: ClaimFate }): null;
  countersignLookup(
    call: { job: string; draft: Json; results?: Record<string, Json> } & Pick<
      ActionRecord,
      'idempotencyKey' | 'name' | 'undo'
    >,
  ): boolean;
  /** Whether an answer is signed for what the run shows. `at` is its signed time. */
  countersignVerify(
    call: { answer: Omit<Answer, 'sentAt'> } & Pick<RunRecord, 'draft' | 'facts' | 'evidence' | 'links'>,
  ): { is: 'signed'; at: string } | { is: 'unsigned' } | { is: 'not_needed' };
}

export type Call<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
export type Reply<Name extends keyof Calls> = ReturnType<Calls[Name]>;
