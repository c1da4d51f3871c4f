import type { Call, Calls, Reply, TaskCall } from '../protocol/activities.js';
import type { Problem } from '../protocol/record.js';
import type { TaskSpec } from '../protocol/spec.js';

/** A workflow task's quick replies travel in one gRPC message of at most 4 MiB, with the activities that it schedules. */
export const QUICK_REPLY_BYTES = 1280 * 1024;

export interface WorkflowTask {
  id: string;
  surelyFirstTry: boolean;
}

/** An activity's second argument, which the worker acts on before the activity gets its call. */
export interface Delivery {
  /** The call is quick. The worker may decline it, with the reply `null`. */
  quickIn?: WorkflowTask;
  /** The call's input is the review's own, which its history holds already. */
  withoutInput?: boolean;
}

export interface Occasion {
  /** Tells this call from all others of its review. Stored histories hold it. */
  id: string;
  /** For the Web UI. */
  summary: string;
}

/** A review's only way to the outside. A workflow has one, and so has the worker that runs ahead of it. */
export interface Executor {
  /** For pure and short work. */
  call<Name extends keyof Calls>(name: Name, call: Call<Name>, occasion: Occasion): Promise<Reply<Name>>;
  /** One agent's turn at a task. */
  takeTurn(spec: TaskSpec, call: TaskCall, occasion: Occasion): Promise<Reply<'countersignTask'>>;
  sleep(ms: number, summary: string): Promise<void>;
  now(): number;
  /** A failed call as a problem. Whatever must end the review instead is thrown on. */
  problemOf(error: unknown, code: string): Problem;
}
