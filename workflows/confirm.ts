import type { Duration } from '@temporalio/common';
import { workflowInfo } from '@temporalio/workflow';
import { ask } from './ask.js';
import { checkingOptions, parseDuration } from './calls.js';
import { CountersignError } from './core/error.js';
import { faultOfData, type Json } from './core/json.js';
import { newRecord } from './core/ledger.js';
import { onlyKnown, personName, refuse } from './core/options.js';
import type { AnswerRecord, Notice, NoticeRecord, RequestAttempt } from './core/record.js';
import { confirmationStatus, iso } from './core/request.js';
import { ASK_OPTIONS, type AskOptions, readTerms } from './core/terms.js';
import { type Desk, listen, newDesk } from './desk.js';
import { announcer, type Channel } from './notices.js';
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

/** Each workflow has a `globalThis` of its own, while this module may be shared between workflows. */
const DESK = Symbol.for('countersign.desk');

function ownDesk(): Desk {
  const holder = globalThis as { [DESK]?: Desk };
  if (!holder[DESK]) {
    const { workflowId, workflowType, startTime } = workflowInfo();
    holder[DESK] = newDesk(newRecord({ runId: workflowId, job: workflowType, startedAt: iso(startTime.getTime()) }));
    listen(holder[DESK]);
  }
  return holder[DESK];
}

/** Asks people a yes-or-no question and waits, durably. Cancelling the workflow or the scope ends the request. */
export async function confirm(options: ConfirmOptions): Promise<Confirmation> {
  const { terms, requester } = checkingOptions(() => {
    onlyKnown('confirm', options, ['question', 'details', 'requester', 'notify', ...ASK_OPTIONS]);
    if (typeof options.question !== 'string' || !options.question.trim()) refuse('question', 'text', options.question);
    const fault = faultOfData(options.details ?? null);
    if (fault) throw new CountersignError('invalid_option', `details ${fault}.`);
    return {
      terms: readTerms(options, parseDuration),
      requester: options.requester === undefined ? undefined : personName('requester', options.requester),
    };
  });
  const { question, notify } = options;
  const details = options.details as Json | undefined;
  const desk = ownDesk();
  desk.record.requester = requester;
  const channels: Channel[] = notify
    ? [{ channel: 'notify', follows: false, send: (notice) => notify(notice).then(() => ({})) }]
    : [];
  try {
    const request = await ask(desk, {
      subject: { kind: 'confirmation', question, details, requester, allowed: ['approve', 'reject', 'comment'] },
      terms,
      announce: announcer(desk, channels, { draft: details, problems: [] }),
    });
    const { id: requestId, decidedBy: by = [], note, attempts, notices } = request;
    const answers = desk.record.answers.filter((answer) => answer.requestId === requestId);
    return { status: confirmationStatus(request), requestId, by, note, attempts, answers, notices };
  } finally {
    publish(desk);
  }
}
