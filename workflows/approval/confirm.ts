import type { Duration } from '@temporalio/common';
import { workflowInfo } from '@temporalio/workflow';
import { checkingOptions, parseDuration } from '../call-activity.js';
import { ASK_OPTIONS, type AskOptions, readAskOptions } from '../core/approval/ask-options.js';
import { confirmationStatus, iso } from '../core/approval/request.js';
import type { AnswerRecord, Notice, NoticeRecord, RequestAttempt } from '../core/protocol/record.js';
import { newRecord } from '../core/record/entries.js';
import { CountersignError } from '../core/values/error.js';
import { faultOfData, type Json } from '../core/values/json.js';
import { onlyKnown, personName, refuse } from '../core/values/options.js';
import { ask } from './ask.js';
import { announcer, type Channel } from './notices.js';
import { publish } from './publish.js';
import { listen, newRunState, type RunState } from './run-state.js';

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

/** Each workflow has a `globalThis` of its own, while this module may be shared between workflows. */
const STATE = Symbol.for('countersign.state');

function ownRunState(): RunState {
  const holder = globalThis as { [STATE]?: RunState };
  if (!holder[STATE]) {
    const { workflowId, workflowType, startTime } = workflowInfo();
    holder[STATE] = newRunState(
      newRecord({ runId: workflowId, job: workflowType, startedAt: iso(startTime.getTime()) }),
    );
    listen(holder[STATE]);
  }
  return holder[STATE];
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
  const state = ownRunState();
  state.record.requester = requester;
  const channels: Channel[] = notify
    ? [{ channel: 'notify', follows: false, send: (notice) => notify(notice).then(() => ({})) }]
    : [];
  try {
    const request = await ask(state, {
      subject: { kind: 'confirmation', question, details, requester, allowed: ['approve', 'reject', 'comment'] },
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
