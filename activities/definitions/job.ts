import { z } from 'zod';
import { ASK_OPTIONS, type AskSettings, readAskOptions } from '../../workflows/core/approval/ask-options.js';
import type { JobSpec } from '../../workflows/core/protocol/spec.js';
import type { JobHandle } from '../../workflows/core/protocol/start.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import type { Json } from '../../workflows/core/values/json.js';
import { approverList, durationMs, flag, onlyKnown, refuse, wholeNumber } from '../../workflows/core/values/options.js';
import {
  checkFunction,
  checkName,
  checkSchema,
  defining,
  entriesOf,
  invalid,
  parseDuration,
  timeoutMs,
} from './checking.js';
import { prepareInput } from './job-input.js';
import type {
  ActionSettings,
  CaseSettings,
  Check,
  ConfirmSettings,
  JobOptions,
  Planner,
  Steps,
} from './job-options.js';
import { orderSteps, plannerTask, reviewerTask } from './job-steps.js';
import type { Notifier } from './notifier.js';
import type { Outputs, Task } from './task.js';

const JOB_OPTIONS = [
  'name',
  'input',
  'key',
  'steps',
  'plan',
  'concurrency',
  'budget',
  'review',
  'confirm',
  'cases',
  'notify',
  'action',
];
const MOST_NOTIFIERS = 10;

type Options = JobOptions<string, z.ZodType, Steps>;
type AnyFindings = Record<string, unknown>;

export interface Job<Input = never, Draft = unknown, Name extends string = string> extends JobHandle<Input, Draft> {
  readonly kind: 'job';
  readonly name: Name;
  readonly input: z.ZodType;
  readonly steps: Steps;
  /** By name: the steps, and the planner and the reviewer where agents do those. */
  readonly tasks: Map<string, Task>;
  readonly plan?: Extract<Planner<unknown>, (...args: never) => unknown>;
  readonly checks: Map<string, Check<AnyFindings>>;
  readonly confirm?: ConfirmSettings<AnyFindings>;
  readonly notifiers: Map<string, Notifier>;
  readonly action?: ActionSettings<unknown> & { timeoutMs: number };
  readonly spec: JobSpec;
}

export const isJob = (value: unknown): value is Job => (value as Job | undefined)?.kind === 'job';

function readChecks({ review, steps }: Options): Job['checks'] {
  onlyKnown('review', review, ['maxRounds', 'checks', 'reviewer']);
  // A review that checks nothing has passed nothing.
  const entries = entriesOf('review.checks', review.checks, 1, BOUNDS.checks).map(([name, given]) => {
    const option = `review.checks.${checkName("A check's name", name)}`;
    const check = typeof given === 'function' ? { when: given } : given;
    onlyKnown(option, check, ['when', 'unfixable', 'step']);
    checkFunction(`${option}.when`, check.when);
    flag(`${option}.unfixable`, check.unfixable);
    if (check.step !== undefined && !Object.hasOwn(steps, check.step))
      refuse(`${option}.step`, 'a key of steps', check.step);
    return [name, check as Check<AnyFindings>] as const;
  });
  return new Map(entries);
}

function readConfirm({ confirm, action }: Options): AskSettings {
  if ((confirm === undefined) !== (action === undefined)) invalid('confirm and action go together: give both.');
  if (confirm === undefined) return readAskOptions({}, parseDuration);
  onlyKnown('confirm', confirm, ['ask', 'policy', 'maxRevisions', ...ASK_OPTIONS]);
  checkFunction('confirm.ask', confirm.ask);
  checkFunction('confirm.policy', confirm.policy, 'optional');
  if (confirm.policy && confirm.approvers === undefined) {
    invalid('A job with confirm.policy must also name confirm.approvers, who get its cases and its edited drafts.');
  }
  return readAskOptions(confirm, parseDuration);
}

function readCases(cases: CaseSettings, terms: AskSettings, codes: string[]): JobSpec['cases'] {
  onlyKnown('cases', cases, ['approvers', 'deadline', 'overridable']);
  const { approvers = terms.approvers, deadline = '7 days', overridable = [] } = cases;
  if (!Array.isArray(overridable)) refuse('cases.overridable', 'a list of the names of checks', overridable);
  for (const code of overridable)
    if (!codes.includes(code)) refuse('Each of cases.overridable', 'a check or a criterion', code);
  return {
    approvers: approverList('cases.approvers', approvers),
    deadlineMs: durationMs('cases.deadline', deadline, parseDuration),
    overridable,
  };
}

function readAction(action: ActionSettings<unknown>): Job['action'] {
  onlyKnown('action', action, ['run', 'idempotent', 'timeout', 'lookup']);
  checkFunction('action.run', action.run);
  checkFunction('action.lookup', action.lookup, 'optional');
  return {
    ...action,
    idempotent: flag('action.idempotent', action.idempotent),
    timeoutMs: timeoutMs('action.timeout', action.timeout ?? '5 minutes'),
  };
}

function readNotifiers(notify: Notifier[]): Job['notifiers'] {
  if (!Array.isArray(notify) || notify.length > MOST_NOTIFIERS)
    refuse('notify', `a list of up to ${MOST_NOTIFIERS} functions`, notify);
  const notifiers = new Map<string, Notifier>();
  for (const notifier of notify) {
    checkFunction('Each of notify', notifier);
    const channel = notifier.channel || notifier.name || 'function';
    notifiers.set(notifiers.has(channel) ? `${channel} ${notifiers.size + 1}` : channel, notifier);
  }
  return notifiers;
}

function buildJob(options: Options): Job {
  onlyKnown('job()', options, JOB_OPTIONS);
  const { name, input, steps, plan, review, confirm, budget, concurrency = 8, cases = {}, notify = [] } = options;
  checkName('name', name);
  checkSchema('input', input);
  checkFunction('key', options.key, 'optional');
  if (budget !== undefined && !(Number.isFinite(budget) && budget > 0)) refuse('budget', 'a number above 0', budget);
  const ordered = orderSteps(steps);
  const checks = readChecks(options);
  const terms = readConfirm(options);
  const planner = plan === undefined || typeof plan === 'function' ? undefined : plannerTask(plan, input, ordered);
  const reviewer = review.reviewer && reviewerTask(review.reviewer as never, input, steps);
  const criteria = Object.keys(review.reviewer?.criteria ?? {});
  for (const criterion of criteria)
    if (checks.has(criterion)) invalid(`A check and a criterion are both named "${criterion}".`);
  const tasks = new Map(ordered.map((step) => [step.name, step]));
  for (const extra of [planner, reviewer]) {
    if (extra && tasks.has(extra.name))
      invalid(`The name "${extra.name}" belongs to the job's planner or reviewer. Rename that step.`);
    if (extra) tasks.set(extra.name, extra);
  }
  const notifiers = readNotifiers(notify);
  const action = options.action && readAction(options.action);
  const { maxRounds = 2 } = review;
  const spec: JobSpec = {
    review: {
      ...{ job: name, steps: ordered.map((step) => step.spec), draft: steps.draft.name, criteria, budget },
      planner: typeof plan === 'function' ? 'function' : planner?.spec,
      reviewer: reviewer?.spec,
      maxRounds: wholeNumber('review.maxRounds', maxRounds, BOUNDS.rounds),
      concurrency: wholeNumber('concurrency', concurrency, BOUNDS.concurrency),
    },
    terms,
    maxRevisions: wholeNumber('confirm.maxRevisions', confirm?.maxRevisions ?? 5, BOUNDS.revisions, 0),
    cases: readCases(cases, terms, [...checks.keys(), ...criteria]),
    notify: [...notifiers].map(([channel, { follows = false }]) => ({ channel, follows })),
    hasLookup: action?.lookup !== undefined,
    draftSchema: z.toJSONSchema(steps.draft.output, { unrepresentable: 'any' }) as Json,
  };
  return {
    ...{ kind: 'job' as const, name, input, steps, tasks, checks, notifiers, action, spec },
    plan: typeof plan === 'function' ? plan : undefined,
    confirm: confirm as Job['confirm'],
    prepare: (raw) => prepareInput(name, input, options.key, raw),
  };
}

/** Work that is planned, carried out, checked against its sources, confirmed by people and acted on once. */
export function job<const Name extends string, In extends z.ZodType, Tasks extends Steps<z.output<In>>>(
  options: JobOptions<Name, In, Tasks>,
): Job<z.input<In>, Outputs<Tasks>['draft'], Name> {
  return defining('job', options, () => buildJob(options as never)) as never;
}
