/** Follows the answers that were queued until a worker has judged them. */

import { useEffect, useRef, useState } from 'preact/hooks';
import type { Decision, Verdict } from '../../../../workflows/core/protocol/record.js';
import type { AnswerBody } from '../../api-types.js';
import { getVerdict } from '../api.js';

const ASK_AGAIN_MS = 2000;

type Sent = Pick<AnswerBody, 'runId' | 'requestId' | 'answer'>;

export interface Queued {
  answerId: string;
  decision: Decision;
  /** It is `queued` until the real one comes. */
  verdict: Verdict;
}

export function useQueuedAnswers(
  onVerdict: () => void,
): [queued: Queued[], follow: (sent: Sent, reply: Verdict) => void] {
  const [queued, setQueued] = useState<Queued[]>([]);
  const isGone = useRef(false);
  useEffect(
    () => () => {
      isGone.current = true;
    },
    [],
  );

  async function ask(sent: Sent, answerId: string): Promise<void> {
    const verdict = await getVerdict({ runId: sent.runId, requestId: sent.requestId, answerId });
    if (isGone.current) return;
    if ('error' in verdict || verdict.status === 'queued') return void setTimeout(ask, ASK_AGAIN_MS, sent, answerId);
    setQueued((all) => all.map((one) => (one.answerId === answerId ? { ...one, verdict } : one)));
    onVerdict();
  }

  function follow(sent: Sent, verdict: Verdict): void {
    // Verdicts that were on the page when another answer was sent have been read.
    const read = queued.filter((one) => one.verdict.status !== 'queued');
    setQueued((all) => all.filter((one) => !read.includes(one)));
    if (verdict.status !== 'queued') return;
    const { answerId } = verdict;
    setQueued((all) => [...all, { answerId, decision: sent.answer as Decision, verdict }]);
    void ask(sent, answerId);
  }
  return [queued, follow];
}
