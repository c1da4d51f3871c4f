/** The bodies of the JSON API, which the server and the pages share. */

import type {
  Answer,
  Refusal,
  RequestRecord,
  Round,
  RunRecord,
  RunStatus,
} from '../../workflows/core/protocol/record.js';
import type { Json } from '../../workflows/core/values/json.js';
import type { Page, PendingRequest, RunSummary } from '../types.js';

/** How many answers, or queued answers, one call may carry. */
export const MOST_AT_ONCE = 25;

export interface Me {
  name: string;
  groups: string[];
  auditor: boolean;
}

export interface RequestList extends Page<PendingRequest> {
  /** How many match, on all pages. */
  total: number;
  /** How many of them come before this page. */
  offset: number;
  /** How many of them can be decided from a table, by job. */
  decideMany: { job: string; count: number }[];
  /** Ask again no sooner than this. */
  refreshAfterMs: number;
}

/** An open request, as a row of a table. */
export interface DraftRow
  extends Pick<RequestRecord, 'id' | 'question' | 'reason' | 'stage' | 'quorum' | 'votes' | 'openedAt'>,
    Pick<Round, 'passed' | 'problems'> {
  runId: string;
  draft: Json;
  draftSchema?: Json;
  cannotVote?: Refusal;
  /** To send back with an answer. It covers the draft and the question, and no evidence. */
  shown?: string;
}

export interface DraftList extends Page<DraftRow> {
  /** The runs that gave no reply. */
  unread: string[];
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
