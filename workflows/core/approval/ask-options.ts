import { BOUNDS } from '../values/bounds.js';
import { approverList, durationMs, flag, onlyKnown, quorumOf, wholeNumber } from '../values/options.js';
import { ANYONE } from '../values/people.js';

/** Who is asked, how often and for how long. */
export interface AskOptions<Duration = unknown> {
  /** People, or `group:NAME`. The default is `['anyone']`: whoever can answer, but for the requester. */
  approvers?: string[];
  /** How many different people must approve. The default is 1. One rejection always decides. */
  quorum?: number;
  /** Also asked, from the given attempt on. */
  backup?: { approvers: string[]; fromAttempt: number };
  /** The default is false. */
  requesterMayApprove?: boolean;
  /** The first attempt and its retries. The default is 4. */
  maxAttempts?: number;
  /** How long each attempt lasts. The default is a day. */
  timeout?: Duration;
  /** How long all attempts together may last. There is none by default. */
  deadline?: Duration;
}

export interface AskSettings {
  approvers: string[];
  quorum: number;
  backup?: { approvers: string[]; fromAttempt: number };
  requesterMayApprove: boolean;
  maxAttempts: number;
  timeoutMs: number;
  deadlineMs?: number;
}

export const ASK_OPTIONS = [
  'approvers',
  'quorum',
  'backup',
  'requesterMayApprove',
  'maxAttempts',
  'timeout',
  'deadline',
];

function readBackup(
  backup: NonNullable<AskOptions['backup']>,
  maxAttempts: number,
  option: string,
): AskSettings['backup'] {
  onlyKnown(`${option}.backup`, backup, ['approvers', 'fromAttempt']);
  return {
    approvers: approverList(`${option}.backup.approvers`, backup.approvers),
    fromAttempt: wholeNumber(`${option}.backup.fromAttempt`, backup.fromAttempt, maxAttempts),
  };
}

export function readAskOptions(
  options: AskOptions,
  parseDuration: (text: never) => number,
  option = 'confirm',
): AskSettings {
  const { approvers: listed = [ANYONE], quorum = 1, maxAttempts = 4, timeout = '1 day', deadline, backup } = options;
  const approvers = approverList(`${option}.approvers`, listed);
  return {
    approvers,
    quorum: quorumOf(`${option}.quorum`, quorum, approvers),
    maxAttempts: wholeNumber(`${option}.maxAttempts`, maxAttempts, BOUNDS.requestAttempts),
    backup: backup === undefined ? undefined : readBackup(backup, maxAttempts, option),
    requesterMayApprove: flag(`${option}.requesterMayApprove`, options.requesterMayApprove),
    timeoutMs: durationMs(`${option}.timeout`, timeout, parseDuration),
    deadlineMs: deadline === undefined ? undefined : durationMs(`${option}.deadline`, deadline, parseDuration),
  };
}
