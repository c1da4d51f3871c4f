import { useRef, useState } from 'preact/hooks';
import type { Verdict } from '../../../../workflows/core/protocol/record.js';
import type { Cancellation } from '../../../types.js';
import type { AnswerBody, ErrorBody, RunView } from '../../api-types.js';
import { postAnswer, postWithdrawal } from '../api.js';
import { type Queued, useQueuedAnswers } from './use-queued-answers.js';

export interface Answering {
  busy: boolean;
  /** What came of the last answer. If that was queued, its verdict takes its place once it is judged. */
  reply?: Verdict | ErrorBody;
  /** The answers before it that were queued. */
  earlier: Queued[];
  /** Takes the reply off the page. */
  dismiss(): void;
  /** Nothing where there is no verdict. */
  send(answer: Omit<AnswerBody, 'runId' | 'requestId'>): Promise<Verdict | undefined>;
  /** Cancels the run, for whoever asked for it. */
  withdraw(): Promise<Verdict | undefined>;
}

const CHANGED: ErrorBody = {
  error: { code: 'invalid_input', message: 'The draft changed while this page was open. Reload it and read it again.' },
};

function verdictOn({ status, message }: Cancellation): Verdict {
  if (status === 'cancelled') return { status: 'counted', message };
  return status === 'queued' ? { status, message, answerId: '' } : { status: 'refused', reason: 'stale', message };
}

/** Answers only the request that the page shows, whatever the run has asked since. */
export function useAnswering({ record, shown }: RunView, requestId: string, onReply: () => void): Answering {
  // No honest run changes the draft of an open request, and what is signed must be what was read.
  const drafts = useRef<Record<string, Set<string>>>({}).current;
  const seen = drafts[requestId] ?? new Set();
  if (shown?.[requestId]) drafts[requestId] = seen.add(JSON.stringify(record.draft));
  const [state, setState] = useState<Pick<Answering, 'busy' | 'reply'>>({ busy: false });
  // A double click comes before the next render.
  const sending = useRef(false);
  const [queued, follow] = useQueuedAnswers(onReply);
  const last = queued.find(
    ({ answerId }) => state.reply && 'answerId' in state.reply && answerId === state.reply.answerId,
  );

  async function post(call: () => Promise<Verdict | ErrorBody>): Promise<Verdict | undefined> {
    if (sending.current) return undefined;
    sending.current = true;
    setState({ busy: true });
    const reply = await call();
    sending.current = false;
    setState({ busy: false, reply });
    onReply();
    return 'error' in reply ? undefined : reply;
  }

  return {
    busy: state.busy,
    reply: last?.verdict ?? state.reply,
    earlier: queued.filter((one) => one !== last),
    dismiss: () => setState(({ busy }) => ({ busy })),
    async send(answer) {
      const body = { ...answer, runId: record.runId, requestId, shown: shown?.[requestId] };
      const verdict = await post(async () => (seen.size > 1 ? CHANGED : postAnswer(body)));
      if (verdict) follow(body, verdict);
      return verdict;
    },
    withdraw: () =>
      post(() => postWithdrawal(record.runId).then((reply) => ('error' in reply ? reply : verdictOn(reply)))),
  };
}
