import type { z } from 'zod';
import type { Problem } from '../../workflows/core/protocol/record.js';
import type { Json } from '../../workflows/core/values/json.js';

/** What every piece of your code that Countersign calls can rely on. */
export interface CallContext {
  /** Aborts at the time-out, when the run is cancelled, and when the worker has to stop. */
  signal: AbortSignal;
  /** Tells Temporal at once that the work goes on. The worker also does so every two seconds. */
  heartbeat(): void;
}

/** An agent gets these beside the outputs of the tasks that it `needs`. */
export interface AgentContext extends CallContext {
  /** What the last review found. Empty in the first round. */
  problems: Problem[];
  /** What people wrote when they sent the draft back. */
  notes: string[];
  /** The last round's draft. */
  previousDraft?: Json;
  /** Adds to this attempt's cost, which counts even if the attempt then fails. */
  spend(usage: { cost?: number; tokens?: number }): void;
  /** The task at hand, for agents that serve any task. */
  task: { name: string; description?: string; output: z.ZodType; needs: Record<string, unknown>; timeoutMs: number };
}

/** A function that holds a connection can add `close`, which the worker calls as it stops. */
export interface Closable {
  close?(): Promise<void>;
}

export type Agent<Input = unknown, Needs = unknown, Output = unknown> = Closable &
  ((input: Input, context: Needs & AgentContext) => Output | Promise<Output>);

export interface ActionContext<Draft> extends CallContext {
  /** Exactly what was approved. */
  draft: Draft;
  /** The same on every retry and restart of this run with this draft. Hand it to the service that you call. */
  idempotencyKey: string;
  /** With several actions: what the earlier ones returned, by name. An undo finds its own action's result here too. */
  results: Record<string, Json>;
}

export type Action<Draft = unknown> = Closable & ((context: ActionContext<Draft>) => unknown);
