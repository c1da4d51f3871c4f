import { useRef, useState } from 'preact/hooks';
import type { Verdict } from '../../../workflows/core/protocol/record.js';
import type { AnswerBody, ErrorBody } from '../api-types.js';
import { postAnswer } from './api.js';

export interface Answering {
  busy: boolean;
  /** What came of the last answer. */
  reply?: Verdict | ErrorBody;
  /** Takes the reply off the page. */
  dismiss(): void;
  /** Nothing where there is no verdict. */
  send(answer: Omit<AnswerBody, 'runId' | 'requestId'>): Promise<Verdict | undefined>;
}

/** Answers only the request that the page shows, whatever the run has asked since. */
export function useAnswering(runId: string, requestId: string, onReply: () => void): Answering {
  const [state, setState] = useState<Pick<Answering, 'busy' | 'reply'>>({ busy: false });
  // A double click comes before the next render.
  const sending = useRef(false);
  return {
    ...state,
    dismiss: () => setState(({ busy }) => ({ busy })),
    async send(answer) {
      if (sending.current) return undefined;
      sending.current = true;
      setState({ busy: true });
      const reply = await postAnswer({ ...answer, runId, requestId });
      sending.current = false;
      setState({ busy: false, reply });
      onReply();
      return 'error' in reply ? undefined : reply;
    },
  };
}
