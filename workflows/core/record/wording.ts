/** The words that verdicts, the command, the notices and the inbox share. */

import type {
  ActionRecord,
  Decision,
  EvidenceLink,
  RequestKind,
  RequestRecord,
  RunRecord,
  RunStatus,
  Verdict,
} from '../protocol/record.js';

/** Controls, line separators, and the characters that reorder text or take no room. Joiners stay: scripts need them. */
export const HIDDEN = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\u00ad\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

const spelledOut = (hidden: string): string =>
  `[U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}]`;

/** Spells out the characters with which a draft could look like something that it is not. Lines and tabs stay. */
export const reveal = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    // A workflow's modules are frozen, and a search writes to its pattern.
    .replace(new RegExp(HIDDEN), (hidden) => ('\n\t'.includes(hidden) ? hidden : spelledOut(hidden)));

export const KIND_NAMES: Record<RequestKind, string> = {
  confirmation: 'Approval',
  case: 'Case',
  outcome: 'Unknown outcome',
  stopped: 'Stopped actions',
};

export const DECIDED: Record<Decision, string> = {
  approve: 'Approved',
  reject: 'Rejected',
  comment: 'Commented on',
  edit: 'Edited',
  send_back: 'Sent back',
  retry: 'Retried',
  override: 'Overridden',
  done: 'Settled as done',
  not_done: 'Settled as not done',
  release: 'Released',
  skip: 'Skipped',
  undo: 'Ordered to be undone',
};

const REQUEST_STATUSES: Record<RequestRecord['status'], string> = {
  open: 'Waiting',
  decided: 'Decided',
  exceeded_max_retries: 'Over: no decision after the last reminder',
  timeout: 'Over: the deadline passed',
  cancelled: 'Over: the run was cancelled',
  terminated: 'Over: the run was terminated',
  withdrawn: 'Over: no answer is needed any more',
};

export const RUN_STATUSES: Record<RunStatus, string> = {
  working: 'Agents at work',
  waiting: 'Waiting for approval',
  needs_human: 'Needs a person',
  waiting_for_lock: 'Waiting for a lock',
  acting: 'Acting',
  action_unknown: 'Outcome unknown',
  completed: 'Done',
  action_failed: 'Action failed',
  undone: 'Undone',
  partly_done: 'Partly done',
  refused: 'Refused',
  rejected: 'Rejected',
  timeout: 'Timed out',
  exceeded_max_retries: 'Not answered',
  cancelled: 'Cancelled',
  terminated: 'Terminated',
  failed: 'Failed',
};

export const OBSTACLES = {
  lapse: 'The approval lapsed, and nothing was done',
  stop: 'Stopped before the action, and nothing was done',
} as const;

export type Outcome = Exclude<ActionRecord['outcome'], 'started'>;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** As they are put to the person who answered. */
export const VERDICTS: Record<Verdict['status'], string> = {
  counted: 'Your answer was counted',
  queued: 'Your answer is queued, and not counted yet',
  already_decided: 'This was already decided',
  refused: 'Your answer was refused',
};

/** Each medium has its own colour or mark for these. */
export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

export const TONES: Record<RequestKind | Decision | RunStatus | Outcome | Verdict['status'], Tone> = {
  confirmation: 'info',
  case: 'warn',
  outcome: 'bad',
  stopped: 'bad',

  approve: 'good',
  reject: 'bad',
  comment: 'info',
  edit: 'info',
  send_back: 'info',
  retry: 'info',
  override: 'info',
  done: 'good',
  not_done: 'bad',
  release: 'warn',
  skip: 'warn',
  undo: 'warn',
  unknown: 'bad',

  working: 'info',
  waiting: 'info',
  needs_human: 'warn',
  waiting_for_lock: 'warn',
  acting: 'info',
  action_unknown: 'bad',
  completed: 'good',
  action_failed: 'bad',
  undone: 'warn',
  partly_done: 'bad',
  rejected: 'bad',
  timeout: 'warn',
  exceeded_max_retries: 'warn',
  cancelled: 'plain',
  terminated: 'plain',
  failed: 'bad',

  counted: 'good',
  queued: 'warn',
  already_decided: 'warn',
  refused: 'bad',
};

export const pastTense = (decision: Decision): string => DECIDED[decision].toLowerCase();

/** Once actions have run, `reject` takes nothing back, and "Rejected" would suggest that it does. */
export const decidedAs = (decision: Decision, kind?: RequestKind): string =>
  decision === 'reject' && kind === 'stopped' ? 'Left as it stands' : DECIDED[decision];

export function stateOf(
  request: Pick<RequestRecord, 'status' | 'decision' | 'decidedBy'> & { kind?: RequestKind },
): string {
  const { status, decision, decidedBy = [], kind } = request;
  return decision ? `${decidedAs(decision, kind)} by ${decidedBy.join(' and ')}` : REQUEST_STATUSES[status];
}

export const stageName = ({ number, of }: NonNullable<RequestRecord['stage']>): string => `stage ${number} of ${of}`;

export const titleOf = ({ kind, stage }: Pick<RequestRecord, 'kind' | 'stage'>): string =>
  KIND_NAMES[kind] + (stage ? `, ${stageName(stage)}` : '');

/** Who has had a hand in the draft already, and so cannot approve this request. */
export function earlierHands({ stage, editor }: Pick<RequestRecord, 'stage' | 'editor'>): string | undefined {
  if (editor) return `Edited by ${editor}, so someone else must approve`;
  return stage?.approvedBy.length ? `Approved earlier by ${stage.approvedBy.join(', ')}` : undefined;
}

/** Where a link leads. An address without a plain http or https host has none, and no page or card links to it. */
export const hostOf = ({ url }: EvidenceLink): string | undefined => /^https?:\/\/([\w.:[\]-]+)\//.exec(url)?.[1];

export const approverNames = (approvers: string[]): string =>
  approvers.map((approver) => approver.replace(/^group:(.*)$/, 'the $1 group')).join(', ');

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** What an open request about an unknown outcome or stopped actions holds up. Nothing where its run holds no lock. */
export function heldUp(
  { kind, allowed, waitingRuns }: RequestRecord,
  { claim }: Pick<RunRecord, 'claim'>,
): string | undefined {
  if (!claim || !allowed.includes('release')) return undefined;
  const until = kind === 'stopped' ? 'its actions are over' : 'its outcome is settled';
  const held = `This run holds ${claim.locks.join(', ')} until ${until} or someone releases it.`;
  if (waitingRuns === undefined) return held;
  return `${held} ${waitingRuns === 1 ? '1 run waits' : `${waitingRuns || 'No'} runs wait`} behind it.`;
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Number(ms.toFixed(ms < 10 ? 1 : 0))} ms`;
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))} s`;
  if (ms < 120_000) return `${Math.round(ms / 1000)} s`;
  if (ms < 7_200_000) return `${Math.round(ms / 60_000)} min`;
  if (ms < 172_800_000) return `${Math.round(ms / 3_600_000)} h`;
  return `${Math.round(ms / 86_400_000)} days`;
}

/** Run ids hold any characters, and proxies rewrite some of those in a path, so the ids go in the query. */
export const requestPath = (runId: string, requestId: string): string =>
  `/request?run=${encodeURIComponent(runId)}&id=${encodeURIComponent(requestId)}`;

export const runPath = (runId: string): string => `/run?id=${encodeURIComponent(runId)}`;
