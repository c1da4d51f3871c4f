/** The bodies of the JSON API, which the server and the pages share. */

import type { Answer, Refusal, RunRecord, RunStatus } from '../../workflows/core/protocol/record.js';
import type { Page, PendingRequest, RunSummary } from '../types.js';

export interface Me {
  name: string;
  groups: string[];
  auditor: boolean;
}

export interface RequestList extends Page<PendingRequest> {
  /** Ask again no sooner than this. */
  refreshAfterMs: number;
}

export interface DecidedRun extends RunSummary {
  /** Absent where the record cannot be read, and `reason` says why. */
  status?: RunStatus;
  reason?: string;
  /** The last thing that people were asked. */
  question?: string;
  decidedBy: string[];
  /** Who said what had happened to the action, or how to go on after it. `decidedBy` then approved it. */
  settledBy: string[];
}

export interface RunView {
  record: RunRecord;
  /** Whom this view is for. */
  me: Me;
  /** By request id, why this person's vote on an open request would be refused. */
  cannotVote: Record<string, Refusal | undefined>;
  /** By request id, where the inbox signs: a note of what this view shows, to send back with an answer. */
  shown?: Record<string, string>;
  temporalUrl?: string;
}

export interface AnswerBody extends Pick<Answer, 'requestId' | 'answer' | 'note' | 'draft' | 'rounds' | 'dropEdits'> {
  runId: string;
  /** From the view that the person answers. Without it, the answer is not signed. */
  shown?: string;
}

export interface ErrorBody {
  error: { code: string; message: string };
}
