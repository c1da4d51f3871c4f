import { z } from 'zod';
import type { JobSpec } from '../../workflows/core/protocol/spec.js';
import type { JobDescription, JobHandle } from '../../workflows/core/protocol/start.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import type { Json } from '../../workflows/core/values/json.js';
import { refuse } from '../../workflows/core/values/options.js';
import { ACTING_OPTIONS, type Acting, readActing } from './acting-options.js';
import { checkJobInput, defining, invalid } from './checking.js';
import { prepareInput } from './job-input.js';
import type { Check, JobOptions, Planner, Steps } from './job-options.js';
import { orderSteps, plannerTask, reviewerTask } from './job-steps.js';
import { moneySchemasOf } from './money-fields.js';
import { callable, count, Flag, Name, named, options, Positive, readOptions } from './read-options.js';
import { AnyTask, type Outputs, type Task } from './task.js';

type AnyCheck = Check<Record<string, unknown>>;

export interface Job<Input = never, Draft = unknown, Name extends string = string>
  extends JobHandle<Input, Draft>,
    Acting {
  readonly kind: 'job';
  readonly name: Name;
  readonly description?: string;
  readonly input: z.ZodType;
  readonly steps: Steps;
  /** By name: the steps, and the planner and the reviewer where agents do those. */
  readonly tasks: Map<string, Task>;
  readonly plan?: Extract<Planner<unknown>, (...args: never) => unknown>;
  readonly checks: Map<string, AnyCheck>;
  readonly spec: JobSpec;
  describe(): JobDescription;
}

export const isJob = (value: unknown): value is Job => (value as Job | undefined)?.kind === 'job';

const LongCheck = options({
  when: callable<AnyCheck['when']>(),
  unfixable: Flag.optional(),
  step: z.string('a key of steps').optional(),
});

/** How a job or a guard is found and started. */
export const STARTING_OPTIONS = {
  name: Name,
  description: z.string('text').optional(),
  queue: Name.optional(),
  input: z.custom<z.ZodType>(),
  key: callable<(input: unknown) => string>().optional(),
};

const Options = options({
  ...STARTING_OPTIONS,
  steps: named(AnyTask, { most: BOUNDS.steps, key: z.string() }),
  plan: z.unknown().optional(),
  concurrency: count(BOUNDS.concurrency).default(8),
  budget: Positive.optional(),
  review: options({
    maxRounds: count(BOUNDS.rounds).default(2),
    checks: named(
      z.preprocess((check) => (typeof check === 'function' ? { when: check } : check), LongCheck),
      { least: 0, most: BOUNDS.checks },
    ).default({}),
    reviewer: z.unknown().optional(),
  }),
  ...ACTING_OPTIONS,
});

export function buildJob(read: z.output<typeof Options>): Job {
  const { name, description, queue, input, plan, review, budget, concurrency } = read;
  checkJobInput(input);
  const steps = read.steps as Steps;
  const ordered = orderSteps(steps);
  const checks = new Map(Object.entries(review.checks));
  for (const [check, { step }] of checks) {
    if (step !== undefined && !Object.hasOwn(steps, step))
      refuse(`review.checks.${check}.step`, 'a key of steps', step);
  }
  const planner = plan === undefined || typeof plan === 'function' ? undefined : plannerTask(plan, input, ordered);
  const reviewer = review.reviewer === undefined ? undefined : reviewerTask(review.reviewer, input, steps);
  const criteria = Object.keys(reviewer?.given?.criteria ?? {});
  for (const criterion of criteria)
    if (checks.has(criterion)) invalid(`A check and a criterion are both named "${criterion}".`);
  const tasks = new Map(ordered.map((step) => [step.name, step]));
  for (const extra of [planner, reviewer]) {
    if (extra && tasks.has(extra.name))
      invalid(`The name "${extra.name}" belongs to the job's planner or reviewer. Rename that step.`);
    if (extra) tasks.set(extra.name, extra);
  }
  const acting = readActing(name, read, [...checks.keys(), ...criteria]);
  const spec: JobSpec = {
    ...acting.spec,
    review: {
      job: name,
      steps: ordered.map((step) => step.spec),
      draft: steps.draft.name,
      criteria,
      budget,
      concurrency,
      maxRounds: review.maxRounds,
      planner: typeof plan === 'function' ? 'function' : planner?.spec,
      reviewer: reviewer?.spec,
    },
    draftSchema: z.toJSONSchema(steps.draft.output, { unrepresentable: 'any' }) as Json,
    moneySchemas: moneySchemasOf(input, ordered, steps.draft),
  };
  return {
    ...acting,
    kind: 'job',
    name,
    description,
    queue,
    input,
    steps,
    tasks,
    checks,
    spec,
    plan: typeof plan === 'function' ? (plan as Job['plan']) : undefined,
    prepare: (raw) => prepareInput(name, input, read.key, raw),
    describe() {
      const inputSchema = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }) as Record<string, Json>;
      return { name, description, inputSchema, isGuard: this.spec.review.guard === true };
    },
  };
}

/** Work that is planned, carried out, checked against its sources, confirmed by people and acted on once. */
export function job<const Name extends string, In extends z.ZodType, Tasks extends Steps<z.output<In>>>(
  options: JobOptions<Name, In, Tasks>,
): Job<z.input<In>, Outputs<Tasks>['draft'], Name> {
  return defining('job', options, () => {
    const read = readOptions('job()', Options, options);
    // A review that checks nothing has passed nothing.
    if (!read.review.reviewer && Object.keys(read.review.checks).length === 0) {
      refuse('The number of review.checks', 'at least 1 where there is no reviewer', 0);
    }
    return buildJob(read) as never;
  });
}
