/** The options that lead from a draft to its action, as they are checked and kept. */

import { z } from 'zod';
import { ASK_OPTIONS, type AskOptions, readAskOptions } from '../../workflows/core/approval/ask-options.js';
import type { LimitRule } from '../../workflows/core/protocol/keeper.js';
import type { JobSpec } from '../../workflows/core/protocol/spec.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { approverList, refuse } from '../../workflows/core/values/options.js';
import type { Action } from './agent.js';
import { invalid } from './checking.js';
import type { ActionSettings } from './job-options.js';
import type { Notifier } from './notifier.js';
import { callable, count, Flag, Name, named, options, Positive, parseDuration, Span, Timeout } from './read-options.js';

const MOST_NOTIFIERS = 10;

/** A function of the draft, the input and each step's output. */
export type OfFindings = (findings: Record<string, unknown>) => unknown;

const ofFindings = callable<OfFindings>();

export const ACTING_OPTIONS = {
  confirm: options({
    ask: ofFindings,
    policy: ofFindings.optional(),
    maxRevisions: count(BOUNDS.revisions, 0).default(5),
    // Workflows read these too, and zod stays out of their bundle.
    ...Object.fromEntries(ASK_OPTIONS.map((option) => [option, z.unknown().optional()])),
  }).optional(),
  cases: options({
    approvers: z.unknown().optional(),
    deadline: Span.prefault('7 days'),
    overridable: z.array(z.string('the name of a check'), 'a list of the names of checks').default([]),
  }).prefault({}),
  notify: z.array(callable<Notifier>(), `a list of up to ${MOST_NOTIFIERS} functions`).max(MOST_NOTIFIERS).default([]),
  lock: z.union([ofFindings, z.literal(false)], 'a function or false').optional(),
  limits: named(
    options({
      max: Positive,
      per: Span,
      amount: ofFindings.optional(),
      by: ofFindings.optional(),
      name: Name.optional(),
      only: z.literal('auto', `'auto'`).optional(),
    }),
    { least: 0, most: BOUNDS.limits },
  ).default({}),
  action: options({
    run: callable<Action>(),
    idempotent: Flag.default(false),
    timeout: Timeout.prefault('5 minutes'),
    lookup: callable<ActionSettings<unknown>['lookup']>().optional(),
  }).optional(),
};

type Read = z.output<z.ZodObject<typeof ACTING_OPTIONS>>;

export interface JobAction extends Pick<ActionSettings<unknown>, 'run' | 'lookup'> {
  idempotent: boolean;
  timeoutMs: number;
}

export interface JobLimit {
  rule: LimitRule;
  amount?: OfFindings;
  by?: OfFindings;
}

export interface Acting {
  readonly confirm?: { ask: OfFindings; policy?: OfFindings };
  readonly notifiers: Map<string, Notifier>;
  readonly lock?: OfFindings | false;
  readonly limits: JobLimit[];
  readonly action?: JobAction;
}

function readLimits(job: string, limits: Read['limits']): JobLimit[] {
  const read = Object.entries(limits).map(([key, { name, max, per: perMs, amount, by, only }]) => {
    const kind = { countsRuns: !amount, hasBy: by !== undefined, onlyAuto: only === 'auto' };
    return { rule: { limit: name?.toLowerCase() ?? `${job}/${key}`, job, max, perMs, ...kind }, amount, by };
  });
  const twice = read.find(({ rule }, index) => read.findIndex((other) => other.rule.limit === rule.limit) !== index);
  return twice ? invalid(`Two of its limits are named "${twice.rule.limit}".`) : read;
}

function readNotifiers(notify: Notifier[]): Acting['notifiers'] {
  const notifiers = new Map<string, Notifier>();
  for (const notifier of notify) {
    const channel = notifier.channel || notifier.name || 'function';
    notifiers.set(notifiers.has(channel) ? `${channel} ${notifiers.size + 1}` : channel, notifier);
  }
  return notifiers;
}

/** @param codes The names of the job's checks and criteria. */
export function readActing(
  job: string,
  { confirm, cases, notify, lock, limits, action }: Read,
  codes: string[],
): Acting & { spec: Omit<JobSpec, 'review' | 'draftSchema'> } {
  if ((confirm === undefined) !== (action === undefined)) invalid('confirm and action go together: give both.');
  if (!action && (lock || Object.keys(limits).length > 0))
    invalid('lock and limits hold for an action, and it has none.');
  if (confirm?.policy && !('approvers' in confirm && confirm.approvers !== undefined)) {
    invalid('A job with confirm.policy must also name confirm.approvers, who get its cases and its edited drafts.');
  }
  const unknown = cases.overridable.find((code) => !codes.includes(code));
  if (unknown !== undefined) refuse('Each of cases.overridable', 'a check or a criterion', unknown);
  const terms = readAskOptions((confirm ?? {}) as AskOptions, parseDuration);
  const notifiers = readNotifiers(notify);
  const { approvers = terms.approvers, deadline: deadlineMs, overridable } = cases;
  return {
    ...{ confirm, notifiers, lock, limits: readLimits(job, limits) },
    action: action && {
      run: action.run,
      lookup: action.lookup,
      idempotent: action.idempotent,
      timeoutMs: action.timeout,
    },
    spec: {
      format: 2,
      terms,
      maxRevisions: confirm?.maxRevisions ?? 0,
      cases: { approvers: approverList('cases.approvers', approvers), deadlineMs, overridable },
      notify: [...notifiers].map(([channel, { follows = false }]) => ({ channel, follows })),
      hasLookup: action?.lookup !== undefined,
    },
  };
}
