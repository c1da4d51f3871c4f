import { useEffect, useRef, useState } from 'preact/hooks';
import type { Verdict } from '../../../../workflows/core/protocol/record.js';
import { type DraftRow, type ErrorBody, MOST_AT_ONCE } from '../../api-types.js';
import { postMany } from '../api.js';

const ASK_AGAIN_MS = 2000;

export type Choice = 'approve' | 'reject';

export interface Answered {
  answer: Choice;
  /** Absent while the answer is on its way. */
  reply?: Verdict | ErrorBody;
}

export interface Verdicts {
  answered: Map<DraftRow, Answered>;
  busy: boolean;
  /** Says whether every answer arrived. */
  send(rows: DraftRow[], answer: Choice, note?: string): Promise<boolean>;
}

const inParts = <Item>(items: Item[]): Item[][] =>
  Array.from({ length: Math.ceil(items.length / MOST_AT_ONCE) }, (_, part) =>
    items.slice(part * MOST_AT_ONCE, (part + 1) * MOST_AT_ONCE),
  );

/** Sends one answer for each row, to the request that the row shows, and follows each to its verdict. */
export function useVerdicts(): Verdicts {
  const [answered, setAnswered] = useState(new Map<DraftRow, Answered>());
  const [busy, setBusy] = useState(false);
  // A double click comes before the next render.
  const sending = useRef(false);
  const update = (changes: [DraftRow, Answered][]): void => setAnswered((all) => new Map([...all, ...changes]));

  useEffect(() => {
    if (!busy) return undefined;
    const hold = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', hold);
    return () => removeEventListener('beforeunload', hold);
  }, [busy]);

  useEffect(() => {
    const queued = [...answered].flatMap(([row, { answer, reply }]) =>
      reply && 'status' in reply && reply.status === 'queued' ? [{ row, answer, reply }] : [],
    );
    async function ask(): Promise<void> {
      const news: [DraftRow, Answered][] = [];
      for (const part of inParts(queued)) {
        const asked = part.map(({ row, reply }) => ({ runId: row.runId, requestId: row.id, answerId: reply.answerId }));
        const replies = await postMany('/api/verdict/many', asked);
        for (const [index, { row, answer }] of part.entries()) {
          const reply = replies[index];
          if (reply && 'status' in reply && reply.status !== 'queued') news.push([row, { answer, reply }]);
        }
      }
      update(news);
    }
    const timer = busy || queued.length === 0 ? undefined : setTimeout(ask, ASK_AGAIN_MS);
    return () => clearTimeout(timer);
  }, [answered, busy]);

  async function send(rows: DraftRow[], answer: Choice, note?: string): Promise<boolean> {
    if (sending.current) return false;
    sending.current = true;
    setBusy(true);
    update(rows.map((row) => [row, { answer }]));
    let arrived = true;
    for (const part of inParts(rows)) {
      const bodies = part.map(({ runId, id, shown }) => ({ runId, requestId: id, answer, note, shown }));
      const replies = await postMany('/api/answers/many', bodies);
      arrived &&= replies.every((reply) => 'status' in reply);
      update(part.map((row, index) => [row, { answer, reply: replies[index] }]));
    }
    sending.current = false;
    setBusy(false);
    return arrived;
  }
  return { answered, busy, send };
}
