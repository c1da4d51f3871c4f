import type { Duration } from '@temporalio/common';
import type { z } from 'zod';
import type { TaskSpec } from '../../workflows/core/protocol/spec.js';
import type { Weights } from '../../workflows/core/routing/outcome.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { flag, onlyKnown, refuse, wholeNumber } from '../../workflows/core/values/options.js';
import type { Agent } from './agent.js';
import { checkFunction, checkName, checkSchema, defining, entriesOf, invalid, timeoutMs } from './checking.js';

/** A local activity holds up its workflow task, whose own time-out is ten seconds. */
const LONGEST_QUICK_MS = 5000;
const CONTEXT_KEYS = ['problems', 'notes', 'previousDraft', 'spend', 'task', 'signal', 'heartbeat'];
const SHARED_OPTIONS = ['name', 'description', 'input', 'output', 'needs', 'evidence'];
export const TRY_OPTIONS = ['maxAttempts', 'timeout', 'backoff', 'quick'];

export interface Task<Input = never, Output = unknown, Needs = unknown, Name extends string = string> {
  readonly kind: 'task';
  readonly name: Name;
  readonly description?: string;
  readonly input: z.ZodType;
  readonly output: z.ZodType;
  readonly needs: Record<string, Task>;
  readonly agents: Record<string, Agent>;
  readonly evidence?: (output: unknown, input: unknown) => string | string[];
  readonly weights?: Weights;
  readonly spec: TaskSpec;
  /** Of a planner or a reviewer: what its agents get beside whichever of its needs are there. */
  readonly given?: Record<string, unknown>;
  /** Carries the types; never set. */
  readonly types?: { input: (input: Input) => void; needs: Needs; output: Output };
}

export type Outputs<Tasks extends Record<string, Task>> = {
  [Key in keyof Tasks]: NonNullable<Tasks[Key]['types']>['output'];
};

export interface TryOptions {
  /** For each agent: the first try and its retries. The default is 4. */
  maxAttempts?: number;
  /** For one attempt. The default is 5 minutes, or 5 seconds (also the most) for a quick task. */
  timeout?: Duration;
  /** The wait before the first retry, which then doubles. The default is 1 second. */
  backoff?: Duration;
  /** Read-only and short. It then runs as a local activity, which is much faster and may run twice. */
  quick?: boolean;
}

interface StepOptions<Name, In extends z.ZodType, Out extends z.ZodType, Needs> extends TryOptions {
  name: Name;
  /** Tells a model what the task is for, as its agent or as a planner. */
  description?: string;
  input: In;
  output: Out;
  /** The tasks whose outputs it gets, under these keys. */
  needs?: Needs;
  /** Labels for what was read, such as `order:O-17`. Approvers see them. */
  evidence?(output: z.output<Out>, input: z.output<In>): string | string[];
}

type AgentOf<In extends z.ZodType, Out extends z.ZodType, Needs extends Record<string, Task>> = NoInfer<
  Agent<z.output<In>, Outputs<Needs>, z.input<Out>>
>;

export interface TaskOptions<Name, In extends z.ZodType, Out extends z.ZodType, Needs extends Record<string, Task>>
  extends StepOptions<Name, In, Out, Needs> {
  /** The first is the default. Once there are records, the best goes first and the others are its fallbacks. */
  agents: Record<string, AgentOf<In, Out, Needs>>;
  weights?: Weights;
}

export interface SourceOptions<Name, In extends z.ZodType, Out extends z.ZodType, Needs extends Record<string, Task>>
  extends StepOptions<Name, In, Out, Needs> {
  /** Reads, and changes nothing. If its result differs just before the action, the approval lapses. */
  read: AgentOf<In, Out, Needs>;
}

export const isTask = (value: unknown): value is Task => (value as Task | undefined)?.kind === 'task';

function checkWeights(weights: Weights): void {
  onlyKnown('weights', weights, ['time', 'cost']);
  for (const [name, weight] of Object.entries(weights)) {
    if (!(typeof weight === 'number' && weight >= 0 && weight <= 1))
      refuse(`weights.${name}`, 'a number from 0 to 1', weight);
  }
}

/** The options with their types erased. */
type Untyped = Pick<Task, 'name' | 'description' | 'input' | 'output' | 'agents' | 'evidence' | 'weights' | 'given'> &
  TryOptions & { needs?: Task['needs'] };

export function buildTask(options: Untyped, source: boolean): Task {
  const { name, description, input, output, agents, evidence, weights, given, needs = {}, maxAttempts = 4 } = options;
  checkName('name', name);
  checkSchema('input', input);
  checkSchema('output', output);
  checkFunction('evidence', evidence, 'optional');
  if (weights !== undefined) checkWeights(weights);
  const agentNames = entriesOf('agents', agents, 1, BOUNDS.agents).map(([agentName, agent]) => {
    checkFunction(source ? 'read' : `agents.${agentName}`, agent);
    return checkName("An agent's name", agentName);
  });
  const needNames = entriesOf('needs', needs, 0, BOUNDS.steps).map(([key, need]) => {
    if (CONTEXT_KEYS.includes(key) && !given)
      invalid(`needs.${key} would hide the agent's own "${key}". Choose another key.`);
    return isTask(need) ? need.name : refuse(`needs.${key}`, 'a task or a source', need);
  });
  const quick = flag('quick', options.quick);
  const spec: TaskSpec = {
    ...{ name, needs: given ? [] : [...new Set(needNames)], source, quick },
    agent: agentNames.length === 1 ? agentNames[0] : undefined,
    maxAttempts: wholeNumber('maxAttempts', maxAttempts, BOUNDS.taskAttempts),
    timeoutMs: quick
      ? timeoutMs('The timeout of a quick task', options.timeout ?? LONGEST_QUICK_MS, LONGEST_QUICK_MS)
      : timeoutMs('timeout', options.timeout ?? '5 minutes'),
    backoffMs: timeoutMs('backoff', options.backoff ?? '1 second'),
  };
  return { kind: 'task', name, description, input, output, needs, agents, evidence, weights, given, spec };
}

/** A piece of work that any one of its agents can carry out. */
export function task<
  const Name extends string,
  In extends z.ZodType,
  Out extends z.ZodType,
  Needs extends Record<string, Task> = Record<never, Task>,
>(options: TaskOptions<Name, In, Out, Needs>): Task<z.input<In>, z.output<Out>, Outputs<Needs>, Name> {
  return defining('task', options, () => {
    onlyKnown('task()', options, [...SHARED_OPTIONS, 'agents', 'weights', ...TRY_OPTIONS]);
    return buildTask(options as Untyped, false) as never;
  });
}

/** A task that reads facts. Checks trust it, and it is read again before the action, so it is never a model. */
export function source<
  const Name extends string,
  In extends z.ZodType,
  Out extends z.ZodType,
  Needs extends Record<string, Task> = Record<never, Task>,
>(options: SourceOptions<Name, In, Out, Needs>): Task<z.input<In>, z.output<Out>, Outputs<Needs>, Name> {
  return defining('source', options, () => {
    onlyKnown('source()', options, [...SHARED_OPTIONS, 'read', ...TRY_OPTIONS]);
    if (typeof options.read === 'function' && 'isModel' in options.read)
      invalid('read cannot be a model, since checks trust a source. Make it a task.');
    return buildTask({ ...options, agents: { [options.name]: options.read } } as Untyped, true) as never;
  });
}
