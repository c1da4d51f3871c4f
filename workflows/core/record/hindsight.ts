/** What a request showed, and what became of it, whatever the run has done since. */

import { followsAction } from '../approval/request.js';
import type { Problem, RequestRecord, Round, RunRecord } from '../protocol/record.js';
import type { Json } from '../values/json.js';

export type Evidence = NonNullable<RequestRecord['shown']>;

/** Nothing where the record no longer holds it. */
export function evidenceShown(record: RunRecord, { shown, shownOmitted }: RequestRecord): Evidence | undefined {
  const { facts, evidence, links } = record;
  return shownOmitted ? undefined : (shown ?? { facts, evidence, links });
}

/** The draft that this request is about, which need not be the run's latest. */
export function draftShown(record: RunRecord, request: RequestRecord): Json | undefined {
  // Its details are today's facts.
  if (request.kind === 'stopped') return record.draft;
  if (request.details !== undefined || request.detailsOmitted) return request.details;
  if (request.status === 'open') return record.draft;
  return record.rounds.find(({ round }) => round === request.round)?.draft;
}

/** The last stage that was asked about the same draft. */
const lastStageOf = ({ requests }: RunRecord, { round }: RequestRecord): RequestRecord | undefined =>
  requests.findLast((other) => other.kind === 'confirmation' && other.round === round);

/** The round in which this request's approval turned out not to hold, just before the action. */
export function lapseOf(record: RunRecord, request: RequestRecord): Round | undefined {
  const { kind, round: asked = Infinity } = request;
  if (kind !== 'confirmation' || lastStageOf(record, request)?.decision !== 'approve') return undefined;
  return record.rounds.find(
    ({ round, origin, approvalStands }) => round > asked && origin === 'recheck' && !approvalStands,
  );
}

/** Whether people voted for a draft on which the run will not act. */
export function areVotesVoid(record: RunRecord, request: RequestRecord): boolean {
  // Each request of a team's own workflow stands alone.
  const { status, decision } = (request.round !== undefined && lastStageOf(record, request)) || request;
  const fellShort = status !== 'open' && decision !== 'approve';
  return request.votes.length > 0 && (fellShort || lapseOf(record, request) !== undefined);
}

export interface FactsChange {
  before: Evidence;
  after: Evidence;
}

/** What the approvers had seen and what took its place, where the record holds both. */
export function factsAround(record: RunRecord, lapse: Round): FactsChange | undefined {
  const approved = record.requests.findLast((request) => lapseOf(record, request) === lapse);
  const next = record.requests.find(({ round = 0 }) => round >= lapse.round);
  const before = approved && evidenceShown(record, approved);
  const after = next ? evidenceShown(record, next) : record;
  return before && after && { before, after };
}

/** What a lapse says before its cause. */
const LAPSED = /^The approval lapsed and nothing was done, because (.)/;

/** Why a run came back from the brink of its action. */
export function obstacleOf({ reason, stopped, problems }: Round): { type: 'lapse' | 'stop'; message: string } {
  const messages = problems.map(({ message }) => message).join(' ');
  if (stopped) return { type: 'stop', message: messages || (reason ?? '') };
  if (!reason) return { type: 'lapse', message: messages || 'Its facts changed.' };
  return { type: 'lapse', message: reason.replace(LAPSED, (_, first: string) => first.toUpperCase()) };
}

/** The case in which a person set this problem aside. A round has a second case if its reviewer then finds more. */
export function overrideOf({ requests }: RunRecord, { round }: Round, { message }: Problem): RequestRecord | undefined {
  const cases = requests.filter((request) => request.kind === 'case' && request.round === round);
  const asked = cases.find(({ question }) => question.includes(message)) ?? cases.at(-1);
  return asked?.decision === 'override' ? asked : undefined;
}

/** A check is named after a fault, which was ruled out, and a reviewer's criterion after a virtue, which the draft has. */
export const clearedIn = ({ criteria = [] }: RunRecord, { passed }: Round): Record<'ruledOut' | 'met', string[]> => ({
  ruledOut: passed.filter((name) => !criteria.includes(name)),
  met: passed.filter((name) => criteria.includes(name)),
});

/** Whose approval the run acted on. */
export const approversOf = ({ earlierActions, action }: RunRecord): string[] =>
  (earlierActions?.[0] ?? action)?.approvedBy ?? [];

/** The people who said what had happened to an action, or how to go on after it. */
export const settlersOf = ({ requests }: RunRecord): string[] => [
  ...new Set(requests.filter(followsAction).flatMap(({ decidedBy = [] }) => decidedBy)),
];
