import { type Asking, ask } from '../approval/ask.js';
import { type Announce, announcer } from '../approval/notices.js';
import type { RunState } from '../approval/run-state.js';
import type { ReadAnswer } from '../core/approval/answer.js';
import { judge } from '../core/approval/judge.js';
import { iso } from '../core/approval/request.js';
import type { Vote } from '../core/protocol/acting.js';
import type { PlannedAhead } from '../core/protocol/activities.js';
import type { LateResult, Problem, RequestRecord, Round, RunStatus, Verdict } from '../core/protocol/record.js';
import type { JobSpec, Ruling } from '../core/protocol/spec.js';
import { withDisplay } from '../core/record/entries.js';
import { displayOf, type Facts } from '../core/review/facts.js';
import { costOfRound } from '../core/review/round.js';
import type { Change } from '../core/values/changes.js';
import type { Json } from '../core/values/json.js';
import { channelsOf } from './notices.js';
import { verify } from './signatures.js';

export type Phase = 'review' | 'case' | 'confirm' | 'act' | 'end';

/** What the phases of a job share, beside the record. */
export interface Run extends PlannedAhead {
  state: RunState;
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
  votes: Vote[];
  notes: string[];
  edits: Change[];
  /** How many rounds the next review may take. */
  roundsGranted: number;
  revisionsLeft: number;
  lapses: number;
  automaticLapses: number;
  /** How often a keeper has handed it a lock. */
  turns: number;
  /** By the start of the call that each belongs to. */
  late: Map<string, LateResult>;
  /** The facts as the approvers saw them, where they have changed without voiding the approval. */
  shown?: Facts;
  /** What sends the notices of each request, by its id. */
  announcers: Map<string, Announce>;
  /** Who has edited the current draft, where it needed several approvals before. */
  editor?: string;
  /** The most that the run may have cost before it becomes a case. */
  budget?: number;
}

export function newRun(state: RunState, spec: JobSpec, input: Json, key: string): Run {
  state.notifiers = spec.notify;
  state.published.fully = spec.format !== undefined;
  const { maxRounds: roundsGranted, budget } = spec.review;
  const blank = { facts: {}, problems: [], overridden: [], votes: [], notes: [], edits: [], lapses: 0 };
  return {
    state,
    spec,
    input,
    key,
    ...blank,
    automaticLapses: 0,
    turns: 0,
    late: new Map(),
    announcers: new Map(),
    personRequired: false,
    roundsGranted,
    revisionsLeft: spec.maxRevisions,
    budget,
  };
}

export const budgetLeft = ({ budget, state }: Run): number | undefined =>
  budget === undefined ? undefined : budget - state.record.cost;

export function end({ state }: Pick<Run, 'state'>, status: RunStatus, reason?: string): Phase {
  Object.assign(state.record, { status, reason });
  return 'end';
}

/** A round that no agents wrote. */
export function nextRound({ state }: Run, origin: Round['origin'], parts: Partial<Round>): Round {
  const blank = { plan: [], tasks: [], passed: [], problems: [] };
  return { round: state.record.rounds.length + 1, origin, ...blank, endedAt: iso(Date.now()), ...parts };
}

/** Puts into the record what its readers need to know of the job. */
export function showJob({ state: { record }, spec: { draftSchema, moneySchemas, actions, review } }: Run): void {
  Object.assign(record, { draftSchema, moneySchemas });
  record.criteria = review.criteria.length > 0 ? review.criteria : undefined;
  record.actions = actions?.map((action) => ({ ...action, status: 'pending' }));
}

export function showFacts(run: Run, facts: Facts): void {
  Object.assign(run.state.record, withDisplay(run.state.record, displayOf(run.spec.review, facts)));
}

/** Makes these rounds' result the current draft. Nothing that was approved or overridden before carries over to it. */
export function adopt(run: Run, rounds: Round[], facts: Facts, ruling?: Ruling): Phase {
  const { record } = run.state;
  showFacts(run, facts);
  record.rounds.push(...rounds);
  record.cost += rounds.reduce((sum, round) => sum + costOfRound(round), 0);
  Object.assign(run, {
    facts,
    ruling,
    problems: rounds.at(-1)?.problems ?? [],
    overridden: [],
    votes: [],
    shown: undefined,
  });
  return run.problems.length > 0 ? 'case' : 'confirm';
}

/** Asks people about the current draft. */
export function askPeople(run: Run, { subject, ...asking }: Omit<Asking, 'announce'>): Promise<RequestRecord> {
  const { state, reason, problems, revisionsLeft } = run;
  const { requester, onBehalfOf, draft, rounds } = state.record;
  run.reason = undefined;
  async function vet(answer: ReadAnswer): Promise<Verdict | undefined> {
    if (!state.verifies?.()) return asking.vet?.(answer);
    const unsigned = await verify(state, answer);
    const isEdit = answer.decision === 'edit' && judge(state.record, answer, Date.now()).verdict.status === 'counted';
    return unsigned ?? (isEdit ? asking.vet?.(answer) : undefined);
  }
  const announce = announcer(state, channelsOf(run.spec), { draft, problems });
  return ask(state, {
    ...asking,
    vet,
    subject: { reason, requester, onBehalfOf, round: rounds.length, revisionsLeft, ...subject },
    announce(id, event) {
      run.announcers.set(id, announce);
      announce(id, event);
    },
  });
}
