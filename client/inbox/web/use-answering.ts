import { useRef, useState } from 'preact/hooks';
import type { Verdict } from '../../../workflows/core/protocol/record.js';
import type { AnswerBody, ErrorBody, RunView } from '../api-types.js';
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

const CHANGED: ErrorBody = {
  error: { code: 'invalid_input', message: 'The draft changed while this page was open. Reload it and read it again.' },
};

/** Answers only the request that the page shows, whatever the run has asked since. */
export function useAnswering({ record, shown }: RunView, requestId: string, onReply: () => void): Answering {
  // No honest run changes the draft of an open request, and what is signed must be what was read.
  const drafts = useRef<Record<string, Set<string>>>({}).current;
  const seen = drafts[requestId] ?? new Set();
  if (shown?.[requestId]) drafts[requestId] = seen.add(JSON.stringify(record.draft));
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
      const body = { ...answer, runId: record.runId, requestId, shown: shown?.[requestId] };
      const reply = seen.size > 1 ? CHANGED : await postAnswer(body);
      sending.current = false;
      setState({ busy: false, reply });
      onReply();
      return 'error' in reply ? undefined : reply;
    },
  };
}
