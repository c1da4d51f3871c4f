import type { Duration } from '@temporalio/common';
import { z } from 'zod';
import type { EvidenceLink } from '../../workflows/core/protocol/record.js';
import type { TaskSpec } from '../../workflows/core/protocol/spec.js';
import type { Weights } from '../../workflows/core/routing/outcome.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { refuse } from '../../workflows/core/values/options.js';
import type { Agent } from './agent.js';
import { checkSchema, defining, invalid } from './checking.js';
import { callable, count, Flag, Name, named, options, readOptions, Timeout } from './read-options.js';

/** A local activity holds up its workflow task, whose own time-out is ten seconds. */
const LONGEST_QUICK_MS = 5000;
const CONTEXT_KEYS = ['problems', 'notes', 'previousDraft', 'spend', 'task', 'signal', 'heartbeat'];

export type Evidence = string | EvidenceLink;

export interface Task<Input = never, Output = unknown, Needs = unknown, Name extends string = string> {
  readonly kind: 'task';
  readonly name: Name;
  readonly description?: string;
  readonly input: z.ZodType;
  readonly output: z.ZodType;
  readonly needs: Record<string, Task>;
  readonly agents: Record<string, Agent>;
  readonly evidence?: (output: unknown, input: unknown) => Evidence | Evidence[];
  readonly weights?: Weights;
  readonly spec: TaskSpec;
  /** Of a planner or a reviewer: what its agents get beside whichever of its needs are there. */
  readonly given?: Record<string, unknown>;
  /** Of what `optional()` returns: the step itself. */
  readonly optionalOf?: Task;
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
  /** Labels for what was read, such as `order:O-17`, or links to it. Approvers see them. */
  evidence?(output: z.output<Out>, input: z.output<In>): Evidence | Evidence[];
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
  /** With `false`, as for a running total, it is read and checked again, but a change alone voids no approval. */
  lapses?: boolean;
}

export const isTask = (value: unknown): value is Task => (value as Task | undefined)?.kind === 'task';

export const AnyTask = z.custom<Task>(isTask, 'a task or a source');

const Weight = z.number('a number from 0 to 1').min(0).max(1).optional();

const TRY_OPTIONS = {
  maxAttempts: count(BOUNDS.taskAttempts).default(4),
  timeout: Timeout.optional(),
  backoff: Timeout.prefault('1 second'),
  quick: Flag.default(false),
};

export const POOL_OPTIONS = {
  agents: named(callable<Agent>(), { most: BOUNDS.agents }),
  weights: options({ time: Weight, cost: Weight }).optional(),
  ...TRY_OPTIONS,
};

const STEP_OPTIONS = {
  name: Name,
  description: z.string('text').optional(),
  input: z.custom<z.ZodType>(),
  output: z.custom<z.ZodType>(),
  needs: named(AnyTask, { least: 0, most: BOUNDS.steps, key: z.string() }).default({}),
  evidence: callable<Task['evidence']>().optional(),
};

const OfTask = options({ ...STEP_OPTIONS, ...POOL_OPTIONS });
const OfSource = options({ ...STEP_OPTIONS, read: callable<Agent>(), lapses: Flag.optional(), ...TRY_OPTIONS });

export function buildTask(
  read: z.output<typeof OfTask> & Pick<Task, 'given'>,
  kind: Pick<TaskSpec, 'source' | 'lapses'>,
): Task {
  const { name, description, input, output, agents, evidence, weights, given, needs, maxAttempts, quick } = read;
  const { timeout: timeoutMs = quick ? LONGEST_QUICK_MS : 300_000, backoff: backoffMs } = read;
  checkSchema('input', input, 'input');
  checkSchema('output', output, 'output');
  if (quick && timeoutMs > LONGEST_QUICK_MS) refuse('The timeout of a quick task', 'at most 5 seconds', timeoutMs);
  const hidden = given ? undefined : Object.keys(needs).find((key) => CONTEXT_KEYS.includes(key));
  if (hidden) invalid(`needs.${hidden} would hide the agent's own "${hidden}". Choose another key.`);
  const [first, second] = Object.keys(agents);
  const optionalNames = Object.values(needs).flatMap((need) => need.optionalOf?.name ?? []);
  const spec: TaskSpec = {
    name,
    ...kind,
    quick,
    maxAttempts,
    timeoutMs,
    backoffMs,
    needs: given ? [] : [...new Set(Object.values(needs).map((need) => need.name))],
    optional: optionalNames.length > 0 ? optionalNames : undefined,
    agent: second === undefined ? first : undefined,
  };
  return { kind: 'task', name, description, input, output, needs, agents, evidence, weights, given, spec };
}

/** Among a task's `needs`: a step that the plan may leave out, whose output is then `undefined`. */
export function optional<Input, Output>(step: Task<Input, Output>): Task<Input, Output | undefined> {
  if (!isTask(step)) refuse("optional()'s argument", 'a task or a source', step);
  return { ...step, optionalOf: step.optionalOf ?? (step as Task) };
}

/** A piece of work that any one of its agents can carry out. */
export function task<
  const Name extends string,
  In extends z.ZodType,
  Out extends z.ZodType,
  Needs extends Record<string, Task> = Record<never, Task>,
>(options: TaskOptions<Name, In, Out, Needs>): Task<z.input<In>, z.output<Out>, Outputs<Needs>, Name> {
  return defining('task', options, () => buildTask(readOptions('task()', OfTask, options), { source: false })) as never;
}

/** A task that reads facts. Checks trust it, and it is read again before the action, so it is never a model. */
export function source<
  const Name extends string,
  In extends z.ZodType,
  Out extends z.ZodType,
  Needs extends Record<string, Task> = Record<never, Task>,
>(options: SourceOptions<Name, In, Out, Needs>): Task<z.input<In>, z.output<Out>, Outputs<Needs>, Name> {
  return defining('source', options, () => {
    const { read, lapses, ...rest } = readOptions('source()', OfSource, options);
    if ('isModel' in read) invalid('read cannot be a model, since checks trust a source. Make it a task.');
    return buildTask({ ...rest, agents: { [rest.name]: read } }, { source: true, lapses }) as never;
  });
}
