import type { Duration } from '@temporalio/common';
import type { z } from 'zod';
import type { AskOptions } from '../../workflows/core/approval/ask-options.js';
import type { StageOptions } from '../../workflows/core/approval/stages.js';
import type { Problem } from '../../workflows/core/protocol/record.js';
import type { Weights } from '../../workflows/core/routing/outcome.js';
import type { Action, ActionContext, Agent } from './agent.js';
import type { Notifier } from './notifier.js';
import type { Outputs, Task, TryOptions } from './task.js';

/** The step under the key `draft` writes the draft. */
export type Steps<Input = never> = Record<string, Task<Input>> & { draft: Task<Input> };

/** Each step's output under its key, the run's input, and the evidence that the steps gathered. */
export type Findings<Input, Tasks extends Steps> = Outputs<Tasks> & { input: Input; evidence: string[] };

/** `false` passes. `true`, or text that says what is wrong, is a problem. Anything else does not pass either. */
export type Test<Facts> = (facts: Facts) => boolean | string;

export interface Check<Facts, StepKey = string> {
  when: Test<Facts>;
  /** No other draft could pass, so the run becomes a case at once and no agent is blamed. */
  unfixable?: boolean;
  /** The key of the step at fault, which then runs again. The default is `draft`. */
  step?: StepKey;
}

/** `'auto'` needs no person. In an object, what is left out stays as the job's `confirm` has it. */
export type Policy = 'auto' | { approvers?: string[]; quorum?: number } | { stages: StageOptions<Duration>[] };

export interface AgentPool<Input, Needs, Output> extends TryOptions {
  agents: Record<string, Agent<Input, Needs, Output>>;
  weights?: Weights;
}

export type Planner<Input> =
  | ((context: { input: Input; problems: Problem[]; round: number }) => string[])
  | AgentPool<Input, { steps: { name: string; description?: string; needs: string[] }[] }, { steps: string[] }>;

export interface Reviewer<Input, Facts>
  extends AgentPool<
    Input,
    Facts & { criteria: Record<string, string> },
    { verdicts: { criterion: string; passed: boolean; reason: string }[] }
  > {
  /** Each name with what a good draft does. Every one must get exactly one verdict. */
  criteria: Record<string, string>;
}

export interface ConfirmSettings<Facts> extends AskOptions<Duration> {
  ask(facts: Facts): string;
  /** Asked one after another, in place of `approvers` and `quorum`. One person counts in one stage only. */
  stages?: StageOptions<Duration>[];
  /** Who decides on this draft. A job with a policy must also name its `approvers` or its `stages`. */
  policy?(facts: Facts): Policy;
  /** Edits, retries and granted rounds together. The default is 5. */
  maxRevisions?: number;
  /** Lets approvers answer many requests at once, from a table that shows drafts and checks but no evidence. The default is false. */
  decideMany?: boolean;
}

export interface CaseSettings {
  /** Who handles cases and unknown outcomes. The default is `confirm.approvers`. */
  approvers?: string[];
  /** The default is 7 days. */
  deadline?: Duration;
  /** The checks and criteria that a person may override, with a reason. The default is none. */
  overridable?: string[];
}

export interface Limit<Facts> {
  /** The most that may be spent within any period of `per`. */
  max: number;
  per: Duration;
  /** What a run spends. Without it, the limit counts runs. */
  amount?(facts: Facts): number;
  /** Gives each value a total of its own, such as each customer. The default is one total for the job. */
  by?(facts: Facts): string | number;
  /** Jobs that give the same name share the total, and must define the limit alike. */
  name?: string;
  /** With `'auto'` it covers only what the policy lets through, and past it people are asked. Otherwise it makes a case. */
  only?: 'auto';
}

export interface ActionSettings<Draft> {
  run: Action<Draft>;
  /** Running it twice with one idempotency key has one effect, so it is retried. The default is false. */
  idempotent?: boolean;
  /** The default is 5 minutes. After it, the outcome is unknown. */
  timeout?: Duration;
  /** Says whether the action has happened. Only `true` settles an unknown outcome. */
  lookup?(context: ActionContext<Draft>): boolean | Promise<boolean>;
}

export interface UndoableAction<Draft> extends ActionSettings<Draft> {
  /** Takes the action back, if a person says so. A plain function is not repeated, like an action that is not idempotent. */
  undo?: Action<Draft> | ActionSettings<Draft>;
}

/** What leads from a draft to its effect, in a job and in a guard alike. */
export interface ActingOptions<Facts, Draft> {
  /** A job without `confirm` and an action serves only `planExecuteReview`. */
  confirm?: NoInfer<ConfirmSettings<Facts>>;
  cases?: CaseSettings;
  notify?: Notifier[];
  /**
   * Runs that name the same lock, in any job, read and act one at a time. The default for a job with sources is one
   * lock for the whole job. `false` declares that its runs share nothing.
   */
  lock?: NoInfer<((facts: Facts) => string | string[]) | false>;
  /** Rolling totals that hold across runs and workers. */
  limits?: NoInfer<Record<string, Limit<Facts>>>;
  action?: NoInfer<ActionSettings<Draft>>;
  /** Several actions, which run in this order under one approval. */
  actions?: NoInfer<Record<string, UndoableAction<Draft>>>;
}

export interface JobOptions<Name, In extends z.ZodType, Tasks extends Steps>
  extends ActingOptions<Findings<z.output<In>, Tasks>, Outputs<Tasks>['draft']> {
  name: Name;
  /** Tells callers what the job is for. */
  description?: string;
  /** Jobs that name the same queue share its workers and their slots. The default is a queue of its own. */
  queue?: string;
  input: In;
  /** The business key. A key runs once. The default is a hash of the input. */
  key?(input: z.output<In>): string;
  steps: Tasks;
  /** Lists the steps to run, by name. The default is all of them. */
  plan?: NoInfer<Planner<z.output<In>>>;
  /** How many steps run at once. The default is 8. */
  concurrency?: number;
  /** What a run's agents may spend before it becomes a case. There is no limit by default. */
  budget?: number;
  review: NoInfer<{
    /** The default is 2. */
    maxRounds?: number;
    /** At least one, unless there is a reviewer. */
    checks?: Record<
      string,
      Test<Findings<z.output<In>, Tasks>> | Check<Findings<z.output<In>, Tasks>, keyof Tasks & string>
    >;
    /** Judges a draft that has passed the checks. */
    reviewer?: Reviewer<z.output<In>, Outputs<Tasks>>;
  }>;
}
