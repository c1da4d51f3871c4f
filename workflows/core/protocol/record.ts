/** The record of a run: what a query shows while it is open, and its result. Times are ISO 8601 in UTC. */

import type { Json } from '../values/json.js';
import type { LimitRule } from './keeper.js';

export interface Attempt {
  agent: string;
  /** `unknown`: the worker was lost before it reported. */
  result: 'success' | 'error' | 'invalid_output' | 'invalid_input' | 'unknown';
  durationMs?: number;
  error?: string;
  /** Trying this agent again cannot help. */
  permanent?: boolean;
  retryAfterMs?: number;
  cost?: number;
  tokens?: number;
}

export interface TaskRecord {
  task: string;
  /** Why the first agent went first. Absent where the task has one agent. */
  why?: string;
  attempts: Attempt[];
}

export interface Problem {
  /** A check's or a criterion's name, or one of Countersign's own codes. */
  code: string;
  message: string;
  /** The step at fault. */
  step?: string;
  /** No further round can help. */
  unfixable?: boolean;
}

export interface Round {
  round: number;
  /** Agents wrote the draft, a person edited it, a guard's caller sent it, or something stood in the way just before the action. */
  origin: 'agents' | 'edit' | 'call' | 'recheck';
  editedBy?: string;
  /** Of a `recheck`: what stood in the way. */
  reason?: string;
  /** That was no change in the facts, the checks or the policy, but a limit, a lock or an outage. */
  stopped?: boolean;
  /** Only facts that void no approval had changed, so the approval before this round still holds. */
  approvalStands?: boolean;
  plan: string[];
  /** The tasks that ran. A planned step that is not here was reused. */
  tasks: TaskRecord[];
  draft?: Json;
  /** Set in place of `draft` where the record would have grown past its limit. */
  draftOmitted?: boolean;
  /** The checks and criteria that the draft passed. Those it failed are in `problems`. */
  passed: string[];
  problems: Problem[];
  endedAt: string;
}

/**
 * `confirmation` asks about a reviewed draft, `case` for judgement, `outcome` whether an action happened, and `stopped`
 * what to do after one of several actions did not go through.
 */
export type RequestKind = 'confirmation' | 'case' | 'outcome' | 'stopped';

export type Decision =
  | 'approve'
  | 'reject'
  | 'comment'
  | 'edit'
  | 'send_back'
  | 'retry'
  | 'override'
  | 'done'
  | 'not_done'
  | 'release'
  | 'skip'
  | 'undo';

/** The payload of the `answer` signal. */
export interface Answer {
  requestId: string;
  /** `y`, `yes`, `n`, `no`, or the name of a decision. Other text spends an attempt. */
  answer: string;
  by: string;
  groups?: string[];
  /** A comment, the reason for a rejection or an override, or a note to the agents. */
  note?: string;
  /** The whole new draft, with `edit`. */
  draft?: Json;
  /** How many more rounds, with `send_back`. The default is 1. */
  rounds?: number;
  /** With `send_back`: lets the agents change the fields that people have edited. By default those are kept. */
  dropEdits?: boolean;
  channel?: string;
  sentAt?: string;
  /** Lets the sender read the verdict back. An id that comes again is ignored. */
  id?: string;
  /** A JWS over this answer and what its sender was shown. A worker that knows a key counts no answer without one. */
  signature?: string;
}

export type Refusal =
  | 'unsigned'
  | 'own_edit'
  | 'malformed'
  | 'no_open_request'
  | 'stale'
  | 'expired'
  | 'cancelled'
  | 'terminated'
  | 'not_an_approver'
  | 'own_request'
  | 'repeated'
  | 'unrecognised'
  | 'not_allowed'
  | 'reason_required'
  | 'invalid_edit'
  | 'change_refused';

export interface FieldError {
  path: string;
  message: string;
}

export type Verdict =
  | { status: 'counted'; message: string }
  | { status: 'refused'; reason: Refusal; message: string; fields?: FieldError[] }
  | { status: 'already_decided'; decision: Decision; by: string[]; message: string }
  | { status: 'queued'; answerId: string; message: string };

export interface AnswerRecord {
  id?: string;
  requestId: string;
  answer: string;
  decision?: Decision;
  by: string;
  channel: string;
  note?: string;
  at: string;
  verdict: Verdict;
  /** Whether a worker has verified its signature. */
  signed?: boolean;
  /** Kept for answers that counted, so that an export can be verified. */
  signature?: string;
}

export interface RequestAttempt {
  attempt: number;
  retriesLeft: number;
  askedAt: string;
  /** Absent on the last reminder about an unknown outcome, which waits until a person answers. */
  expiresAt?: string;
  /** Why it ended. Absent while it is open. */
  reason?: 'answered' | 'silence' | 'unrecognised' | 'deadline' | 'withdrawn';
}

export interface NoticeRecord {
  channel: string;
  event: NoticeEvent | 'ended';
  attempt: number;
  at: string;
  status: 'sending' | 'sent' | 'failed';
  error?: string;
  /** The id of the workflow that took it over when the run ended. That workflow's result says how it went. */
  handedTo?: string;
}

export interface RequestRecord {
  id: string;
  kind: RequestKind;
  /** `decided` comes with a `decision`; `withdrawn` means that the job's lookup made the question needless. */
  status: 'open' | 'decided' | 'exceeded_max_retries' | 'timeout' | 'cancelled' | 'terminated' | 'withdrawn';
  question: string;
  /** Why people are asked, or asked again: the facts changed, a check was overridden. */
  reason?: string;
  /** The round whose draft this is about, in a job. */
  round?: number;
  /** What to show beside the question: a workflow of your own gives it, and a `stopped` request has today's facts. */
  details?: Json;
  /** Set in place of `details` where the record would have grown past its limit. */
  detailsOmitted?: boolean;
  /** Who or what asked for this. */
  requester?: string;
  /** The facts and the evidence as they were when it was asked. Absent while the run's own are still the same. */
  shown?: Pick<RunRecord, 'facts' | 'evidence' | 'links'>;
  /** They have changed since, and the record does not hold the old ones. */
  shownOmitted?: boolean;
  /** The person whom the requester acts for. They are barred wherever the requester is. */
  onBehalfOf?: string;
  /** People, `group:NAME` or `anyone`. Backup approvers join this list when their attempt begins. */
  approvers: string[];
  backup?: { approvers: string[]; fromAttempt: number };
  /** The requester, who may only comment or reject. Absent where the job lets requesters approve. */
  barred?: string;
  /** Where approval takes several stages: which this is, from 1, and who approved the earlier ones. */
  stage?: { number: number; of: number; approvedBy: string[] };
  /** Who edited a draft that needed several approvals into one that needs only this one, and so cannot give it. */
  editor?: string;
  /** The job lets people answer it from a table of many. */
  decideMany?: boolean;
  /** Of a `stopped` request: the action, or the undo, that `retry` calls and `skip` leaves out. */
  action?: { name: string; undo?: boolean };
  quorum: number;
  votes: string[];
  allowed: Decision[];
  /** How many more edits, retries and granted rounds the run may have. */
  revisionsLeft?: number;
  /** The paths of the fields that people have edited, which the agents' next draft keeps. At most 20 are named. */
  edited?: string[][];
  maxAttempts: number;
  /** How long each attempt lasts. */
  timeoutMs: number;
  deadline?: string;
  attempts: RequestAttempt[];
  notices: NoticeRecord[];
  /** Who freed the run's locks while its outcome stayed unknown. */
  releasedBy?: string;
  /** How many other runs wait for those locks. It is counted when the record is read, and needs a worker. */
  waitingRuns?: number;
  decision?: Decision;
  decidedBy?: string[];
  note?: string;
  openedAt: string;
  closedAt?: string;
}

/** What a list shows of an open request. It is kept in the workflow's memo, so listing needs no worker. */
export interface RequestSummary {
  id: string;
  kind: RequestKind;
  /** Shortened to 300 characters. */
  question: string;
  /** Of any kind but a confirmation: the question that the draft was approved under, or else its fields. */
  about?: string;
  decideMany?: boolean;
  approvers: string[];
  requester?: string;
  onBehalfOf?: string;
  barred?: string;
  stage?: RequestRecord['stage'];
  editor?: string;
  quorum: number;
  votes: string[];
  retriesLeft: number;
  openedAt: string;
  /** When silence ends the request for good. Absent where it waits until a person answers. */
  expiresAt?: string;
  /** The job has no notices, or every one of them failed. */
  nobodyTold: boolean;
}

/** What a run counts against one limit. */
export interface Spend {
  rule: LimitRule;
  by?: string;
  amount: number;
}

/** What a run holds from its last reads to the end of its action. */
export interface Claim {
  /** In the order in which they are taken. */
  locks: string[];
  spends: Spend[];
  /** Who freed the locks before that. */
  releasedBy?: string;
}

/** What an action reported after its attempt had been given up. */
export interface LateResult {
  /** Of the call that it belongs to. */
  startedAt: string;
  at: string;
  outcome: 'done' | 'not_done';
  result?: Json;
  error?: string;
}

/** Evidence that stays where it is. */
export interface EvidenceLink {
  label: string;
  /** `http` or `https`. */
  url: string;
  /** Of the document, in hexadecimal. If it changes, an approval lapses. */
  sha256?: string;
}

/** One of a job's several actions, and how far it has got. */
export interface ProcedureAction {
  name: string;
  undoable: boolean;
  status: 'pending' | 'started' | 'done' | 'not_done' | 'unknown' | 'skipped' | 'undone';
  skippedBy?: string;
  /** Who skipped its undo, so that it stands. */
  keptBy?: string;
  /** Their reason. */
  note?: string;
}

/** One call of an action, with its repeats. */
export interface ActionRecord {
  /** Which of several actions it is. */
  name?: string;
  /** It takes that action back. */
  undo?: boolean;
  /** `started` while it runs. */
  outcome: 'started' | 'done' | 'not_done' | 'unknown';
  idempotencyKey: string;
  /** The people whose votes let it run. Empty where the job's policy needed nobody. */
  approvedBy: string[];
  /** Who is asked if its outcome is unknown. */
  settlers: string[];
  /** The reads of the sources just before it. */
  recheck: TaskRecord[];
  startedAt: string;
  endedAt?: string;
  result?: Json;
  error?: string;
  /** Who settled an unknown outcome: a person, `lookup` or `late result`. */
  settledBy?: string;
  late?: LateResult;
}

export type RunStatus =
  | 'working'
  | 'waiting'
  | 'needs_human'
  | 'waiting_for_lock'
  | 'acting'
  | 'action_unknown'
  | 'completed'
  | 'action_failed'
  | 'undone'
  | 'partly_done'
  | 'refused'
  | 'rejected'
  | 'timeout'
  | 'exceeded_max_retries'
  | 'cancelled'
  | 'terminated'
  | 'failed';

/** The JSON Schemas that mark a field as money. */
export interface MoneySchemas {
  input?: Json;
  draft?: Json;
  /** By task name. */
  facts: Record<string, Json>;
}

export interface RunRecord<Draft = Json> {
  /** The version of this format. */
  format: 2;
  runId: string;
  /** The job's name, or the type of a workflow of your own. */
  job: string;
  key?: string;
  requester?: string;
  /** The person whom the requester acts for. */
  onBehalfOf?: string;
  input?: Json;
  status: RunStatus;
  /** One sentence on why the run has this status. */
  reason?: string;
  startedAt: string;
  /** Set once the run is over. */
  endedAt?: string;
  rounds: Round[];
  /** The latest draft: the action's arguments, once it has started. */
  draft?: Draft;
  /** The draft's JSON Schema, while the run is open. */
  draftSchema?: Json;
  /** Absent where no field is marked as money. */
  moneySchemas?: MoneySchemas;
  /** The names of the reviewer's criteria. The other names in a round's `passed` are those of checks. */
  criteria?: string[];
  /** The latest output of every other step, by task name. */
  facts: Record<string, Json>;
  evidence: string[];
  /** The evidence that can be opened. Its labels are in `evidence` too. */
  links?: EvidenceLink[];
  requests: RequestRecord[];
  /** How many of the oldest requests, with their answers, the record has no room for. Never of a job's run. */
  requestsOmitted?: number;
  answers: AnswerRecord[];
  /** Refused answers past the first 100. */
  moreRefusals: number;
  /** While its status is `waiting_for_lock`: the lock, and the run that holds it. */
  waitingFor?: { lock: string; runId: string };
  /** Set once the action has started, where the job has a lock or limits. */
  claim?: Claim;
  /** Where the job has several: each in order, from the run's start. */
  actions?: ProcedureAction[];
  /** With several actions, the calls before the latest, oldest first. */
  earlierActions?: ActionRecord[];
  /** The action, or with several the latest call. */
  action?: ActionRecord;
  /** The notices of the run's end. Those about a request are with the request. */
  notices?: NoticeRecord[];
  /** What the agents reported that they spent. */
  cost: number;
}

/** `asked` and `reminded` begin an attempt; `voted` is a vote short of the quorum; `lapsed` voids an approval. */
export type NoticeEvent = 'asked' | 'reminded' | 'voted' | 'closed' | 'lapsed';

export interface Notice {
  /** Stays the same when delivery is retried. It holds no dots. */
  id: string;
  event: NoticeEvent;
  runId: string;
  job: string;
  requester?: string;
  request: RequestRecord;
  /** The draft, or the request's details. */
  draft?: Json;
  /** The draft's JSON Schema, where it marks a field as money. */
  moneySchema?: Json;
  problems: Problem[];
  /** Where the job has several actions: each in order, as it stands now. */
  actions?: ProcedureAction[];
  /** The evidence that can be opened. */
  links?: EvidenceLink[];
  /** What this notifier last returned for the same request, such as the address of a card to update. */
  receipt?: Json;
}
