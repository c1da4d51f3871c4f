import { z } from 'zod';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { ACTING_OPTIONS } from './acting-options.js';
import { defining, invalid } from './checking.js';
import { buildJob, type Job, STARTING_OPTIONS } from './job.js';
import type { ActingOptions, Test } from './job-options.js';
import { callable, named, options, readOptions } from './read-options.js';
import { AnyTask, type Outputs, type Task, task } from './task.js';

/** Each source's output under its key, and the call's arguments as `draft`. `input` is the same as `draft`. */
export type GuardFindings<Draft, Sources extends Record<string, Task>> = Outputs<Sources> & {
  draft: Draft;
  input: Draft;
  evidence: string[];
};

export interface GuardOptions<Name, In extends z.ZodType, Sources extends Record<string, Task>>
  extends ActingOptions<GuardFindings<z.output<In>, Sources>, z.output<In>> {
  /** The tool's name. */
  name: Name;
  /** Tells a model what the tool is for. */
  description?: string;
  /** As for a job. Give one to many guards, since each queue costs a worker memory and polls. */
  queue?: string;
  /** The tool's arguments, which are the draft. */
  input: In;
  /** The business key, for runs that are started without one. The default is a hash of the arguments. */
  key?(input: z.output<In>): string;
  /** Each gets the arguments as its input. */
  sources?: Sources;
  /** A problem refuses the call, and goes back to the agent. */
  checks?: NoInfer<Record<string, Test<GuardFindings<z.output<In>, Sources>>>>;
}

/** A job whose draft is its input. */
export interface Guard<Input = never, Draft = unknown, Name extends string = string> extends Job<Input, Draft, Name> {
  readonly isGuard: true;
}

export const isGuard = (job: Job): job is Guard => job.spec.review.guard === true;

const DRAFT_STEP = 'call';

const Options = options({
  ...STARTING_OPTIONS,
  sources: named(AnyTask, { least: 0, most: BOUNDS.steps - 1, key: z.string() }).default({}),
  checks: named(callable<Test<unknown>>(), { least: 0, most: BOUNDS.checks }).default({}),
  ...ACTING_OPTIONS,
});

function buildGuard(given: unknown): Guard {
  const { sources, checks, ...read } = readOptions('guard()', Options, given);
  if (!read.confirm) invalid('It needs confirm and an action.');
  for (const [key, { spec }] of Object.entries(sources)) {
    if (!spec.source) invalid(`sources.${key} must come from source(). Work for agents belongs in a job.`);
    if (key === 'draft' || spec.name === DRAFT_STEP)
      invalid(`sources.${key} has the key or the name of the call itself.`);
  }
  // It gives the draft its name and its schema, and never runs.
  const draft = task({ name: DRAFT_STEP, input: read.input, output: read.input, agents: { caller: (input) => input } });
  const review = {
    maxRounds: 1,
    checks: Object.fromEntries(Object.entries(checks).map(([name, when]) => [name, { when }])),
  };
  const job = buildJob({ ...read, steps: { ...sources, draft }, review, concurrency: 8 });
  return { ...job, isGuard: true, spec: { ...job.spec, review: { ...job.spec.review, guard: true } } };
}

/** Puts checks, approval, locks and limits in front of one tool of an agent that you already have. */
export function guard<
  const Name extends string,
  In extends z.ZodType,
  Sources extends Record<string, Task<z.output<In>>> = Record<never, Task>,
>(options: GuardOptions<Name, In, Sources>): Guard<z.input<In>, z.output<In>, Name> {
  return defining('guard', options, () => buildGuard(options)) as never;
}
