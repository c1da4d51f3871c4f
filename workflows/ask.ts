import { CancellationScope, condition, sleep } from '@temporalio/workflow';
import type { ReadAnswer } from './core/answer.js';
import type { RequestKind, RequestRecord, RunStatus, Verdict } from './core/record.js';
import {
  advance,
  currentAttempt,
  expiryMs,
  newRequestId,
  openRequest,
  openRequests,
  type Subject,
} from './core/request.js';
import type { Terms } from './core/terms.js';
import { type Desk, replaceRequest, requestOf, settleEdit, withdraw } from './desk.js';
import { countOpened, timeClosed } from './metrics.js';
import type { Announce } from './notices.js';
import { publish, showOpenRequests } from './publish.js';

export interface Asking {
  subject: Omit<Subject, 'id'> & { id?: string };
  terms: Terms;
  announce: Announce;
  /** Validates and reviews an edit. A verdict refuses it, and the request stays open. */
  vetEdit?(edit: ReadAnswer): Promise<Verdict | undefined>;
}

const STATUS_WHILE_OPEN: Record<RequestKind, RunStatus> = {
  confirmation: 'waiting',
  case: 'needs_human',
  outcome: 'action_unknown',
};

/** Waits out one attempt. Its timer is set once, so no signal can restart it. */
async function waitForAttempt(desk: Desk, id: string, { announce, vetEdit }: Asking): Promise<void> {
  let seen = requestOf(desk, id);
  const { attempt, retriesLeft } = currentAttempt(seen);
  const expiresAtMs = expiryMs(seen);
  const timer = new CancellationScope();
  let due = expiresAtMs <= Date.now();
  if (!due && expiresAtMs < Infinity) {
    const summary = `Wait for an answer to ${id}: attempt ${attempt}, ${retriesLeft} retries left`;
    const ring = async (): Promise<void> => {
      await sleep(expiresAtMs - Date.now(), { summary });
      due = true;
    };
    timer.run(ring).catch(() => {});
  }
  try {
    while (seen.status === 'open' && seen.attempts.length === attempt) {
      publish(desk);
      const editing = (): boolean => desk.edit?.requestId === id;
      await condition(() => due || editing() || requestOf(desk, id) !== seen);
      const request = requestOf(desk, id);
      if (editing()) settleEdit(desk, await vetEdit?.(desk.edit as ReadAnswer));
      else if (due && request.attempts.length === attempt) {
        replaceRequest(desk, advance(request, Math.max(expiresAtMs, Date.now()), Date.now()));
      }
      const votesBefore = seen.votes.length;
      seen = requestOf(desk, id);
      if (seen.status === 'open' && seen.votes.length > votesBefore) announce(id, 'voted');
    }
  } finally {
    timer.cancel();
  }
}

/**
 * The confirmation loop: opens a request and asks until it is decided or over. The request is open before the first
 * `await`. The caller publishes what follows, which saves a write where the action is next.
 */
export async function ask(desk: Desk, asking: Asking): Promise<RequestRecord> {
  const { subject, terms, announce } = asking;
  const id = subject.id ?? newRequestId(Math.random);
  desk.record.requests = [...desk.record.requests, openRequest({ ...subject, id }, terms, Date.now())];
  desk.record.status = STATUS_WHILE_OPEN[subject.kind];
  desk.scopes.set(id, CancellationScope.current());
  countOpened(subject.kind);
  try {
    for (let first = true; requestOf(desk, id).status === 'open'; first = false) {
      announce(id, first ? 'asked' : 'reminded');
      showOpenRequests(desk);
      await waitForAttempt(desk, id, asking);
    }
  } finally {
    withdraw(desk, id, 'cancelled');
    settleEdit(desk);
    desk.scopes.delete(id);
    if (openRequests(desk.record).length === 0) desk.record.status = 'working';
    showOpenRequests(desk);
    announce(id, 'closed');
    timeClosed(requestOf(desk, id));
  }
  const request = requestOf(desk, id);
  // An answer that found the scope cancelled has closed the request before the wait could throw.
  if (request.status === 'cancelled') await CancellationScope.current().cancelRequested;
  return request;
}
