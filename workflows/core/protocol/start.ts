import type { Json } from '../values/json.js';
import type { RunRecord } from './record.js';

/** A run's input once the job has checked it. */
export interface Prepared {
  input: Json;
  key: string;
  /** The default key of 0.1.0, which also counted what the schema filled in. Absent where it is the same. */
  formerKey?: string;
  /** Of the whole input, so that a key started again with other input is noticed. */
  inputHash: string;
  /** Of the fields that were sent, which no default can change. */
  sentHash: string;
  /** The queue that the job shares. */
  queue?: string;
}

export type Preparation = Prepared | { error: string };

/** All that a client needs of a job. */
export interface JobHandle<Input = never, Draft = unknown> {
  name: string;
  readonly queue?: string;
  prepare(input: Input): Promise<Prepared>;
  /** Carries the draft's type; never set. */
  readonly draftType?: Draft;
}

/** A job as a model or another language needs to know it. */
export interface JobDescription {
  name: string;
  description?: string;
  /** JSON Schema. */
  inputSchema: Record<string, Json>;
  isGuard: boolean;
}

/** A worker's reply about a job, which also says where its runs go. */
export type Described = JobDescription & Pick<Prepared, 'queue'>;

/** The job workflow's argument. */
export interface JobStart {
  job: string;
  key: string;
  input: Json;
  requester?: string;
  onBehalfOf?: string;
  /** Reopens a run that was terminated in mid-action, only so that a person can settle its outcome. */
  settle?: { record: RunRecord; requestId: string };
}

/** What a run's memo holds from its start. */
export interface StartMemo extends Partial<Pick<Prepared, 'inputHash' | 'sentHash'>> {
  requester?: string;
  onBehalfOf?: string;
  /** Of the tool call that started it. */
  callId?: string;
  /** This workflow never acts: it repeats the record of an earlier one with the same id, or settles its outcome. */
  settles?: boolean;
}

/** What an earlier workflow under a run's id came to. */
export interface EarlierRun {
  record: RunRecord;
  memo?: StartMemo;
}
