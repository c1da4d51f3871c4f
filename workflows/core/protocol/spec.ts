/** A job as plain data. A run records it at its start, so that editing the job file cannot break the run. */

import type { AskSettings } from '../approval/ask-options.js';
import type { Json } from '../values/json.js';
import type { MoneySchemas } from './record.js';

export interface TaskSpec {
  name: string;
  needs: string[];
  /** Those of its needs that a plan may leave out. */
  optional?: string[];
  source: boolean;
  quick: boolean;
  /** `false` for a source whose change alone voids no approval. */
  lapses?: boolean;
  /** Its only agent. Where it has several, a worker chooses. */
  agent?: string;
  maxAttempts: number;
  timeoutMs: number;
  backoffMs: number;
}

export interface ReviewSpec {
  job: string;
  /** In dependency order. */
  steps: TaskSpec[];
  /** The name of the step that writes the draft. */
  draft: string;
  planner?: 'function' | TaskSpec;
  reviewer?: TaskSpec;
  criteria: string[];
  maxRounds: number;
  concurrency: number;
  budget?: number;
  /** The draft is the input, and its step never runs. */
  guard?: boolean;
}

export interface JobSpec {
  /** The format that the run was started in. 0.1.0 recorded none. */
  format?: 2;
  review: ReviewSpec;
  terms: AskSettings;
  stages?: AskSettings[];
  hasPolicy?: boolean;
  /** The worker that the run began on knew a key. */
  signed?: boolean;
  /** Where there are several. */
  actions?: { name: string; undoable: boolean }[];
  maxRevisions: number;
  decideMany?: boolean;
  cases: { approvers: string[]; deadlineMs: number; overridable: string[] };
  /** `ended` marks those that hear of the run's end. */
  notify: { channel: string; follows: boolean; ended?: boolean }[];
  hasLookup: boolean;
  draftSchema: Json;
  moneySchemas?: MoneySchemas;
}

/** What the job's policy says about one draft. `stages` replace the approvers and the quorum. */
export type Ruling =
  { question: string; auto: boolean; approvers: string[]; quorum: number; stages?: AskSettings[] } | { fault: string };
