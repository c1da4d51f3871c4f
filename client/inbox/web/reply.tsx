import type { VNode } from 'preact';
import { reveal, TONES, VERDICTS } from '../../../workflows/core/record/wording.js';
import { Banner } from './parts.js';
import type { Answering } from './use-answering.js';

/** What came of an answer. */
export function Reply({ reply }: Pick<Answering, 'reply'>): VNode | null {
  if (!reply) return null;
  const failed = 'error' in reply;
  const unsure = failed && ['offline', 'unexpected', 'unreachable'].includes(reply.error.code);
  const fault = unsure ? 'Your answer may not have arrived' : 'Your answer was not sent';
  const [title, tone] = failed ? ([fault, 'bad'] as const) : [VERDICTS[reply.status], TONES[reply.status]];
  const { message } = failed ? reply.error : reply;
  return (
    <Banner tone={tone} title={title}>
      <p>{reveal(message.replace(/^(?:Counted|Queued): (.)/, (_, first: string) => first.toUpperCase()))}</p>
    </Banner>
  );
}
