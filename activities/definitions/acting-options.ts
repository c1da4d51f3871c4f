/** The options that lead from a draft to its action, as they are checked and kept. */

import { z } from 'zod';
import { ASK_OPTIONS, type AskOptions, readAskOptions } from '../../workflows/core/approval/ask-options.js';
import { readStages } from '../../workflows/core/approval/stages.js';
import type { LimitRule } from '../../workflows/core/protocol/keeper.js';
import type { JobSpec } from '../../workflows/core/protocol/spec.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { approverList, refuse } from '../../workflows/core/values/options.js';
import { ACTION_OPTIONS, type JobAction, readActions } from './actions.js';
import { invalid } from './checking.js';
import { channelOf, type Notifier } from './notifier.js';
import { callable, count, Name, named, options, Positive, parseDuration, Span } from './read-options.js';

const MOST_NOTIFIERS = 10;

/** A function of the draft, the input and each step's output. */
export type OfFindings = (findings: Record<string, unknown>) => unknown;

const ofFindings = callable<OfFindings>();

export const ACTING_OPTIONS = {
  confirm: options({
    ask: ofFindings,
    policy: ofFindings.optional(),
    stages: z.unknown().optional(),
    maxRevisions: count(BOUNDS.revisions, 0).default(5),
    decideMany: z.boolean('true or false').optional(),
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
  ...ACTION_OPTIONS,
};

type Read = z.output<z.ZodObject<typeof ACTING_OPTIONS>>;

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
  /** In order. None where the job serves only `planExecuteReview`. */
  readonly actions: JobAction[];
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
    const channel = channelOf(notifier);
    notifiers.set(notifiers.has(channel) ? `${channel} ${notifiers.size + 1}` : channel, notifier);
  }
  return notifiers;
}

/** @param codes The names of the job's checks and criteria. */
export function readActing(
  job: string,
  { confirm, cases, notify, lock, limits, ...given }: Read,
  codes: string[],
): Acting & { spec: Omit<JobSpec, 'review' | 'draftSchema'> } {
  const actions = readActions(given);
  if ((confirm === undefined) !== (actions.length === 0)) invalid('confirm and action go together: give both.');
  if (!confirm && (lock || Object.keys(limits).length > 0))
    invalid('lock and limits hold for an action, and it has none.');
  const asking: AskOptions = { approvers: undefined, ...confirm };
  if (confirm?.stages !== undefined && (asking.quorum ?? asking.backup) !== undefined) {
    invalid('With confirm.stages, give quorum and backup in a stage.');
  }
  if (confirm?.policy && (asking.approvers ?? confirm.stages) === undefined) {
    invalid('A job with confirm.policy must also name confirm.approvers, who get its cases and its edited drafts.');
  }
  const unknown = cases.overridable.find((code) => !codes.includes(code));
  if (unknown !== undefined) refuse('Each of cases.overridable', 'a check or a criterion', unknown);
  const own = readAskOptions(asking, parseDuration);
  const stages =
    confirm?.stages === undefined ? undefined : readStages('confirm.stages', confirm.stages, own, parseDuration);
  // Otherwise a job with stages would leave its cases to anyone.
  const everyStage =
    stages && !asking.approvers ? [...new Set(stages.flatMap(({ approvers }) => approvers))] : undefined;
  const terms = { ...own, approvers: everyStage ?? own.approvers };
  const notifiers = readNotifiers(notify);
  const { approvers, deadline: deadlineMs, overridable } = cases;
  return {
    confirm,
    notifiers,
    lock,
    limits: readLimits(job, limits),
    actions,
    spec: {
      format: 2,
      terms,
      stages,
      hasPolicy: confirm?.policy !== undefined,
      actions: actions.length > 1 ? actions.map(({ name = '', undo }) => ({ name, undoable: !!undo })) : undefined,
      maxRevisions: confirm?.maxRevisions ?? 0,
      decideMany: confirm?.decideMany || undefined,
      cases: {
        approvers: approvers === undefined ? terms.approvers : approverList('cases.approvers', approvers),
        deadlineMs,
        overridable,
      },
      notify: [...notifiers].map(([channel, { follows = false, requestsOnly }]) => ({
        channel,
        follows,
        ended: !requestsOnly,
      })),
      hasLookup: actions.some(({ lookup, undo }) => lookup ?? undo?.lookup),
    },
  };
}
