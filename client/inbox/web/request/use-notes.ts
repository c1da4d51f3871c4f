import type { Verdict } from '../../../../workflows/core/protocol/record.js';
import type { RunView } from '../../api-types.js';
import { useTyped } from '../kept.js';
import type { Choice } from './offers.js';

export interface Notes {
  of(choice: Choice): string;
  write(choice: Choice, text: string): void;
  settle(choice: Choice, verdict: Verdict): void;
}

/** The note of each kind of answer, kept until that answer has counted. */
export function useNotes(view: RunView): Notes {
  const [notes = {}, keep] = useTyped<Partial<Record<Choice, { text: string; queuedAs?: string }>>>('notes', view);
  const hasCounted = (answerId?: string): boolean =>
    view.record.answers.some(({ id, verdict }) => answerId && id === answerId && verdict.status === 'counted');
  const of = (choice: Choice): string => (hasCounted(notes[choice]?.queuedAs) ? '' : (notes[choice]?.text ?? ''));
  return {
    of,
    write: (choice, text) => keep({ ...notes, [choice]: { text } }),
    settle(choice, verdict) {
      if (verdict.status === 'counted') keep({ ...notes, [choice]: undefined });
      if (verdict.status === 'queued') keep({ ...notes, [choice]: { text: of(choice), queuedAs: verdict.answerId } });
    },
  };
}
