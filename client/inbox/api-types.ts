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
}

export interface RunView {
  record: RunRecord;
  /** By request id, why this person's vote on an open request would be refused. */
  cannotVote: Record<string, Refusal | undefined>;
  temporalUrl?: string;
}

export interface AnswerBody extends Pick<Answer, 'requestId' | 'answer' | 'note' | 'draft' | 'rounds'> {
  runId: string;
}

export interface ErrorBody {
  error: { code: string; message: string };
}
