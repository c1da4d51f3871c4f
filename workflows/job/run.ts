import { type Asking, ask } from '../ask.js';
import { callRemote, TIMEOUT_SLACK_MS } from '../calls.js';
import { NOTICE_TIMEOUT_MS, type PlannedAhead } from '../core/calls.js';
import type { Change } from '../core/changes.js';
import { evidenceOf, type Facts, valuesOf } from '../core/facts.js';
import type { Json } from '../core/json.js';
import type { Problem, RequestRecord, Round, RunStatus } from '../core/record.js';
import { iso } from '../core/request.js';
import { costOfRound } from '../core/review/round.js';
import type { JobSpec, Ruling } from '../core/spec.js';
import type { Desk } from '../desk.js';
import { announcer, type Channel } from '../notices.js';

export type Phase = 'review' | 'case' | 'confirm' | 'recheck' | 'end';

/** What the phases of a job share, beside the record. */
export interface Run extends PlannedAhead {
  desk: Desk;
  spec: JobSpec;
  input: Json;
  key: string;
  facts: Facts;
  /** What keeps the current draft from confirmation. */
  problems: Problem[];
  ruling?: Ruling;
  /** The failed checks that a person has accepted for the current draft and facts. */
  overridden: string[];
  /** Why people are asked again, for the next request. */
  reason?: string;
  /** Once a person has been involved, the policy can no longer do without one. */
  personRequired: boolean;
  approvedBy: string[];
  notes: string[];
  edits: Change[];
  /** How many rounds the next review may take. */
  roundsGranted: number;
  revisionsLeft: number;
  lapses: number;
  /** The most that the run may have cost before it becomes a case. */
  budget?: number;
}

export function newRun(desk: Desk, spec: JobSpec, input: Json, key: string): Run {
  const { maxRounds: roundsGranted, budget } = spec.review;
  const blank = { facts: {}, problems: [], overridden: [], approvedBy: [], notes: [], edits: [], lapses: 0 };
  return {
    desk,
    spec,
    input,
    key,
    ...blank,
    personRequired: false,
    roundsGranted,
    revisionsLeft: spec.maxRevisions,
    budget,
  };
}

export const budgetLeft = ({ budget, desk }: Run): number | undefined =>
  budget === undefined ? undefined : budget - desk.record.cost;

export function end({ desk }: Pick<Run, 'desk'>, status: RunStatus, reason?: string): Phase {
  Object.assign(desk.record, { status, reason });
  return 'end';
}

/** A round that no agents wrote. */
export function nextRound({ desk }: Run, origin: Round['origin'], parts: Partial<Round>): Round {
  const blank = { plan: [], tasks: [], passed: [], problems: [] };
  return { round: desk.record.rounds.length + 1, origin, ...blank, ...parts, endedAt: iso(Date.now()) };
}

/** Makes these rounds' result the current draft. Nothing that was approved or overridden before carries over to it. */
export function adopt(run: Run, rounds: Round[], facts: Facts, ruling?: Ruling): Phase {
  const { record } = run.desk;
  const { draft: draftStep, steps } = run.spec.review;
  const { [draftStep]: draft, ...others } = valuesOf(facts);
  Object.assign(record, { draft, facts: others, evidence: evidenceOf(facts, steps) });
  record.rounds.push(...rounds);
  record.cost += rounds.reduce((sum, round) => sum + costOfRound(round), 0);
  Object.assign(run, { facts, ruling, problems: rounds.at(-1)?.problems ?? [], overridden: [], approvedBy: [] });
  return run.problems.length > 0 ? 'case' : 'confirm';
}

function channelsOf({ spec, desk }: Run): Channel[] {
  return spec.notify.map(({ channel, follows }) => ({
    channel,
    follows,
    send: (notice) =>
      callRemote(
        'countersignNotify',
        { channel, notice },
        {
          summary: `${desk.record.job}: tell ${channel} (${notice.event})`,
          startToCloseTimeout: NOTICE_TIMEOUT_MS + TIMEOUT_SLACK_MS,
          retry: { maximumAttempts: 8 },
        },
      ),
  }));
}

/** Asks people about the current draft. */
export function askPeople(run: Run, { subject, ...asking }: Omit<Asking, 'announce'>): Promise<RequestRecord> {
  const { desk, reason, problems, revisionsLeft } = run;
  const { requester, draft, rounds } = desk.record;
  run.reason = undefined;
  return ask(desk, {
    ...asking,
    subject: { reason, requester, round: rounds.length, revisionsLeft, ...subject },
    announce: announcer(desk, channelsOf(run), { draft, problems }),
  });
}
