import type { Client, ConnectionLike } from '@temporalio/client';
import type { PayloadCodec } from '@temporalio/common';
import type { Answer, RequestKind, RequestSummary, RunRecord, Verdict } from '../workflows/core/protocol/record.js';
import type { JobHandle } from '../workflows/core/protocol/start.js';
import type { ApprovalStats } from '../workflows/core/record/first-answer.js';
import type { JobStats as LearnedStats, Steered, SteerOptions } from '../workflows/core/routing/types.js';
import type { Json } from '../workflows/core/values/json.js';
import type { Person } from '../workflows/core/values/people.js';

export type {
  AgentStats,
  SeriesPoint,
  Steered,
  SteerOptions,
  TaskStats,
} from '../workflows/core/routing/types.js';

export interface JobStats extends LearnedStats {
  /** Of its latest 200 finished runs that asked people. Absent where none was decided. */
  approvals?: ApprovalStats;
}

export interface ConnectOptions {
  /** The default is `TEMPORAL_ADDRESS`, or `127.0.0.1:7233`. */
  address?: string;
  /** The default is `TEMPORAL_NAMESPACE`, or `default`. */
  namespace?: string;
  /** A connection that you already have. It stays yours to close. */
  connection?: ConnectionLike;
  /** Encrypts payloads. The default is the default export of the module that `COUNTERSIGN_CODEC` names. */
  codec?: PayloadCodec;
}

export interface StartOptions {
  /** Who or what asks for this. They cannot approve it unless the job allows that. */
  requester?: string;
  /** The person whom the requester acts for. They cannot approve it either. */
  onBehalfOf?: string;
  /** The id of the tool call that asks for this. The adapters set it, to know a replayed call. */
  callId?: string;
  /** Replaces the key that the job derives from the input. */
  key?: string;
  /** Runs the key again if its last run is over and its action certainly did not happen. */
  restart?: boolean;
}

export interface StartedRun<Draft = Json> {
  runId: string;
  /** The key had a run already, and this is that run. */
  existing: boolean;
  /** Waits until the run is over, which includes any wait for people. */
  result(): Promise<RunRecord<Draft>>;
}

export interface Paging {
  /** The default is 100, and the most is 1,000. */
  pageSize?: number;
  pageToken?: string;
}

export interface Page<Item> {
  items: Item[];
  nextPageToken?: string;
}

export interface PendingFilter extends Paging {
  job?: string;
  kind?: RequestKind;
  /** Only requests that this person may answer or asked for. */
  person?: Person;
}

export interface PendingRequest extends RequestSummary {
  runId: string;
  job: string;
  requester?: string;
}

export interface RunFilter extends Paging {
  job?: string;
  /** Runs that started at or after this time. */
  from?: Date;
  /** Runs that started before this time. */
  to?: Date;
  finished?: boolean;
  /** Only runs that have asked people something. */
  asked?: boolean;
  /** Only runs that this person asked for or was asked about. */
  person?: Person;
}

export interface RunSummary {
  runId: string;
  /** Temporal's own run id. It tells apart workflows that were started under one id. */
  executionId: string;
  job: string;
  requester?: string;
  startedAt: string;
  endedAt?: string;
}

export interface AnswerOptions extends Omit<Answer, 'sentAt' | 'id'> {
  /** Saves looking the request up. */
  runId?: string;
}

export interface QueuedAnswer {
  runId: string;
  requestId: string;
  /** From the verdict `queued`. */
  answerId: string;
}

export interface WatchOptions {
  signal?: AbortSignal;
  /** Called while no worker replies although one was seen lately. The next record then comes even if it is unchanged. */
  onSilence?(): void;
}

export interface Cancellation {
  status: 'cancelled' | 'too_late' | 'already_over' | 'queued';
  message: string;
}

/** One run, or every run that started in a range. */
export interface AuditOptions extends Pick<RunFilter, 'job' | 'from' | 'to'> {
  runId?: string;
  /** `jsonl`, the default, has a record on each line. `csv` has an event in each row, and is safe in a spreadsheet. */
  format?: 'jsonl' | 'csv';
  onUnread?(run: UnreadRun): void;
}

/** Stands in an export for a run whose record could not be read, such as an open run that no worker serves. */
export interface UnreadRun extends RunSummary {
  /** Why. */
  unread: string;
}

export interface LimitTotal {
  /** Its shared name, or `JOB/KEY`. */
  limit: string;
  by?: string;
  /** What is spent or reserved within the last `perMs`. */
  total: number;
  max: number;
  perMs: number;
  countsRuns: boolean;
  onlyAuto: boolean;
}

export interface HeldLock {
  lock: string;
  runId: string;
  since: string;
  /** How many other runs wait for it. */
  waiting: number;
}

export interface Limits {
  totals: LimitTotal[];
  locks: HeldLock[];
}

export interface Countersign {
  /** Starts a run, or returns the one that its key already has. Given a name, it asks a worker to check the input. */
  start<Input, Draft>(
    job: JobHandle<Input, Draft>,
    input: NoInfer<Input>,
    options?: StartOptions,
  ): Promise<StartedRun<Draft>>;
  start(job: string, input: unknown, options?: StartOptions): Promise<StartedRun>;
  /** The record so far. An open run needs a worker; a finished one does not. The default is the id's latest execution. */
  get(runId: string, options?: Partial<Pick<RunSummary, 'executionId'>>): Promise<RunRecord>;
  /** The record each time it changes, ending with the final one. */
  watch(runId: string, options?: WatchOptions): AsyncIterable<RunRecord>;
  /** What waits for people, newest first. It needs no worker, and can be a few seconds behind. */
  pending(filter?: PendingFilter): Promise<Page<PendingRequest>>;
  /** Runs, newest first. It needs no worker, and can be a few seconds behind. */
  runs(filter?: RunFilter): Promise<Page<RunSummary>>;
  /** The id of the run that a request belongs to. */
  runOf(requestId: string): Promise<string>;
  answer(answer: AnswerOptions): Promise<Verdict>;
  /** What has become of an answer that was queued. It stays `queued` until a worker has judged it. */
  verdict(answer: QueuedAnswer): Promise<Verdict>;
  cancel(runId: string, options?: { by?: string }): Promise<Cancellation>;
  /** Every limit's totals, and the locks that are held. It needs a worker. */
  limits(): Promise<Limits>;
  /** What has been learned about the agents of one job, or of every job that has run a task. It needs a worker. */
  stats(job?: string): Promise<JobStats[]>;
  /** Pins, disables or resets an agent. Workers follow within seconds. It needs a worker. */
  steer(options: SteerOptions): Promise<Steered>;
  /** The export, in pieces of text that make a file. Finished runs need no worker. */
  audit(options?: AuditOptions): AsyncIterable<string>;
  /** The Temporal client underneath. */
  readonly temporal: Client;
  close(): Promise<void>;
}
