import type { Duration } from '@temporalio/common';
import { checkingOptions, parseDuration } from '../call-activity.js';
import { sharedRequester } from '../core/approval/access.js';
import { ASK_OPTIONS, type AskOptions, readAskOptions } from '../core/approval/ask-options.js';
import { confirmationStatus, newRequestId } from '../core/approval/request.js';
import type { AnswerRecord, Notice, NoticeRecord, RequestAttempt } from '../core/protocol/record.js';
import { BOUNDS } from '../core/values/bounds.js';
import { CountersignError } from '../core/values/error.js';
import { faultOfData, type Json, shorten, sizeInBytes } from '../core/values/json.js';
import { onlyKnown, personName, refuse } from '../core/values/options.js';
import { ask } from './ask.js';
import { announcer, type Channel } from './notices.js';
import { hold, ownState, requireRoom } from './own-requests.js';
import { publish } from './publish.js';

export interface ConfirmOptions extends AskOptions<Duration> {
  question: string;
  /** Plain data to show beside the question. */
  details?: unknown;
  /** Who or what asks. They cannot approve unless `requesterMayApprove` is set. */
  requester?: string;
  /** Called as each attempt begins; pass an activity. Nothing waits for it, and its failure is recorded. */
  notify?(notice: Notice): Promise<unknown>;
}

export interface Confirmation {
  /** Only `rejected` means that someone said no. */
  status: 'approved' | 'rejected' | 'exceeded_max_retries' | 'timeout';
  requestId: string;
  /** Who decided. */
  by: string[];
  note?: string;
  attempts: RequestAttempt[];
  answers: AnswerRecord[];
  notices: NoticeRecord[];
}

/** Asks people a yes-or-no question and waits, durably. Cancelling the workflow or the scope ends the request. */
export async function confirm(options: ConfirmOptions): Promise<Confirmation> {
  const { terms, requester } = checkingOptions(() => {
    onlyKnown('confirm', options, ['question', 'details', 'requester', 'notify', ...ASK_OPTIONS]);
    if (typeof options.question !== 'string' || !options.question.trim()) refuse('question', 'text', options.question);
    const fault = faultOfData(options.details ?? null);
    if (fault) throw new CountersignError('invalid_option', `details ${fault}.`);
    return {
      terms: readAskOptions(options, parseDuration),
      requester: options.requester === undefined ? undefined : personName('requester', options.requester),
    };
  });
  const { question, notify } = options;
  const details = options.details as Json | undefined;
  const state = ownState();
  const bytes = sizeInBytes([shorten(question, BOUNDS.textLength), details]);
  checkingOptions(() => requireRoom(state, bytes, notify !== undefined));
  const id = newRequestId(Math.random);
  hold(state, id, bytes);
  state.record.requester = sharedRequester([...state.record.requests, { requester }]);
  const channels: Channel[] = notify
    ? [{ channel: 'notify', follows: false, send: (notice) => notify(notice).then(() => ({})) }]
    : [];
  try {
    const request = await ask(state, {
      subject: { id, kind: 'confirmation', question, details, requester, allowed: ['approve', 'reject', 'comment'] },
      terms,
      announce: announcer(state, channels, { draft: details, problems: [] }),
    });
    const { id: requestId, decidedBy: by = [], note, attempts, notices } = request;
    const answers = state.record.answers.filter((answer) => answer.requestId === requestId);
    return { status: confirmationStatus(request), requestId, by, note, attempts, answers, notices };
  } finally {
    publish(state);
  }
}
