import { CancellationScope, condition, sleep } from '@temporalio/workflow';
import type { ReadAnswer } from '../core/approval/answer.js';
import type { AskSettings } from '../core/approval/ask-options.js';
import {
  advance,
  currentAttempt,
  expiryMs,
  newRequestId,
  openRequest,
  openRequests,
  type Subject,
} from '../core/approval/request.js';
import type { RequestKind, RequestRecord, RunStatus, Verdict } from '../core/protocol/record.js';
import { countOpened, timeClosed } from './metrics.js';
import type { Announce } from './notices.js';
import { publish, showOpenRequests } from './publish.js';
import { endVetting, type RunState, replaceRequest, requestOf, withdraw } from './run-state.js';

export interface Asking {
  subject: Omit<Subject, 'id'> & { id?: string };
  terms: AskSettings;
  announce: Announce;
  /** Verifies an answer, or reviews an edit. A verdict refuses it, and the request stays open. */
  vet?(answer: ReadAnswer): Promise<Verdict | undefined>;
}

const STATUS_WHILE_OPEN: Record<RequestKind, RunStatus> = {
  confirmation: 'waiting',
  case: 'needs_human',
  outcome: 'action_unknown',
  stopped: 'needs_human',
};

/** Waits out one attempt. Its timer is set once, so no signal can restart it. */
async function waitForAttempt(state: RunState, id: string, { announce, vet }: Asking): Promise<void> {
  let seen = requestOf(state, id);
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
      publish(state);
      const vetting = (): boolean => state.vetting?.requestId === id;
      await condition(() => due || vetting() || requestOf(state, id) !== seen);
      const request = requestOf(state, id);
      if (vetting()) endVetting(state, await vet?.(state.vetting as ReadAnswer));
      else if (due && request.attempts.length === attempt) {
        replaceRequest(state, advance(request, Math.max(expiresAtMs, Date.now()), Date.now()));
      }
      const votesBefore = seen.votes.length;
      seen = requestOf(state, id);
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
export async function ask(state: RunState, asking: Asking): Promise<RequestRecord> {
  const { subject, terms, announce } = asking;
  const id = subject.id ?? newRequestId(Math.random);
  state.record.requests = [...state.record.requests, openRequest({ ...subject, id }, terms, Date.now())];
  state.record.status = STATUS_WHILE_OPEN[subject.kind];
  state.scopes.set(id, CancellationScope.current());
  countOpened(subject.kind);
  try {
    for (let first = true; requestOf(state, id).status === 'open'; first = false) {
      announce(id, first ? 'asked' : 'reminded');
      showOpenRequests(state);
      await waitForAttempt(state, id, asking);
    }
  } finally {
    withdraw(state, id, 'cancelled');
    state.scopes.delete(id);
    endVetting(state);
    if (openRequests(state.record).length === 0) state.record.status = 'working';
    showOpenRequests(state);
    announce(id, 'closed');
    timeClosed(requestOf(state, id));
  }
  const request = requestOf(state, id);
  // An answer that found the scope cancelled has closed the request before the wait could throw.
  if (request.status === 'cancelled') await CancellationScope.current().cancelRequested;
  return request;
}
