/**
 * What can happen in a run. To add an event, give it a type here, find it in the record in `events.ts`, and give it a
 * sentence in `event-sentences.ts`. The command, the inbox and the CSV export then show it.
 */

import type {
  Attempt,
  Decision,
  LateResult,
  NoticeRecord,
  RequestAttempt,
  RequestKind,
  RequestRecord,
  Round,
  RunStatus,
  Spend,
} from '../protocol/record.js';
import type { Json } from '../values/json.js';
import type { FactsChange } from './hindsight.js';
import type { Outcome } from './wording.js';

/** What any event may say. These are the export's columns, and `type` is its `event`, so neither may be renamed. */
export interface EventFields {
  at: string;
  round?: number;
  request?: string;
  /** The task, check or decision that the event is about. A list is exported as a row for each. */
  subject?: string | string[];
  /** People or agents. */
  who?: string[];
  channel?: string;
  attempt?: number;
  result?: string;
  /** An event that never has one is exported with its sentence here. */
  message?: string;
  note?: string;
  durationMs?: number;
  cost?: number;
  /** An input, a draft or a result. */
  data?: unknown;
}

/** The fields that each type of event is sure to have, and what more its sentence needs. */
interface EventTypes {
  run_started: { who: string[] };
  /** An approval, or the policy's leave to act, was void when the sources were read again. */
  lapse: { message: string; facts?: FactsChange };
  /** A limit, a lock or a fault kept the action from starting, although nothing was wrong with its approval. */
  stop: EventTypes['lapse'];
  /** Stands for its whole round, whose other events follow it. */
  plan: { round: number; passed: number; problems: number; reused: string[]; notRun: string[] };
  attempt: { subject: string; who: [agent: string]; result: Attempt['result'] };
  draft: { subject: Round['origin']; who: string[]; data?: Json; before?: Json };
  check: { subject: string[]; result: 'passed'; areCriteria: boolean };
  problem: { subject: string; result: 'failed' | 'unfixable'; message: string; overriddenBy: string[] };
  /** `who` is asked from the start. */
  request: {
    subject: RequestKind;
    who: string[];
    data: Pick<RequestRecord, 'quorum' | 'details' | 'detailsOmitted' | 'requester' | 'stage' | 'editor'>;
  };
  /** `who` is asked in this attempt, and `joined` for the first time. `result` is why it ended. */
  asked: { attempt: number; maxAttempts: number; who: string[]; joined: string[]; after: RequestAttempt['reason'] };
  notice: { subject: NoticeRecord['event']; channel: string; result: NoticeRecord['status'] };
  /** `counted` is absent where the answer did not count. It is `signed` only if a worker has verified that. */
  answer: {
    subject: string;
    who: [sender: string];
    channel: string;
    counted?: Decision;
    kind?: RequestKind;
    data: { signed: boolean };
  };
  request_closed: { subject?: Decision; who: string[]; result: RequestRecord['status']; kind: RequestKind };
  more_refusals: { data: number };
  /** `subject` is its idempotency key, and `who` approved it. Of several actions, `note` is its name. */
  action: { subject: string; who: string[] };
  /** The same for an undo, which `who` ordered. */
  undo: { subject: string; who: string[] };
  /** `who` left out the action `subject`, or its undo, for the reason in `note`. */
  skip: { subject: string; who: string[]; result: 'action' | 'undo' };
  /** The locks that the action held. */
  lock: { subject: string[] };
  /** What the action counted against the limit `subject`. */
  spend: { subject: string; data: Spend };
  /** What the action reported after its attempt had been given up. */
  late_result: { subject?: string; undo?: boolean; result: LateResult['outcome']; data?: Json };
  /** `who` settled it. Of several actions, `subject` is its name. */
  action_outcome: { subject?: string; who: string[]; result: Outcome; data?: Json };
  undo_outcome: EventTypes['action_outcome'];
  run_ended: { result: RunStatus };
}

export type EventType = keyof EventTypes;

export type RunEvent<Type extends EventType = EventType> = {
  [Each in Type]: { type: Each } & Omit<EventFields, keyof EventTypes[Each]> & EventTypes[Each];
}[Type];
