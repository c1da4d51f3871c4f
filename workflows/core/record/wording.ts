/** What the inbox and the notices both say and link to. */

import type { Decision, RequestKind, RequestRecord } from '../protocol/record.js';

/** Controls, and the characters that reorder text or take no room. Joiners stay: scripts need them. */
const HIDDEN = /[^\P{Cc}\n\t]|[\p{Cs}\p{Bidi_Control}\u00ad\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

/** Spells out the characters with which a draft could look like something that it is not. */
export const reveal = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    .replace(HIDDEN, (hidden) => `[U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}]`);

export const KIND_NAMES: Record<RequestKind, string> = {
  confirmation: 'Approval',
  case: 'Case',
  outcome: 'Unknown outcome',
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
};

export const pastTense = (decision: Decision): string => DECIDED[decision].toLowerCase();

const STATES: Record<RequestRecord['status'], string> = {
  open: 'Waiting',
  decided: 'Decided',
  exceeded_max_retries: 'Over: no decision after the last reminder',
  timeout: 'Over: the deadline passed',
  cancelled: 'Over: the run was cancelled',
  terminated: 'Over: the run was terminated',
  withdrawn: 'Over: no answer is needed any more',
};

export const stateOf = ({ status, decision, decidedBy = [] }: RequestRecord): string =>
  decision ? `${DECIDED[decision]} by ${decidedBy.join(' and ')}` : STATES[status];

/** Run ids hold any characters, and proxies rewrite some of those in a path, so the ids go in the query. */
export const requestPath = (runId: string, requestId: string): string =>
  `/request?run=${encodeURIComponent(runId)}&id=${encodeURIComponent(requestId)}`;
