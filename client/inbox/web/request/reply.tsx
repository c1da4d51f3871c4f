import type { VNode } from 'preact';
import type { Decision } from '../../../../workflows/core/protocol/record.js';
import { reveal, TONES, VERDICTS } from '../../../../workflows/core/record/wording.js';
import { WayOut } from '../account.js';
import { Banner } from '../parts.js';
import { labelOf } from '../words.js';
import type { Answering } from './use-answering.js';

/** What came of an answer. One that is not the last is named by its decision, in `earlier`. */
export function Reply({ reply, earlier }: Pick<Answering, 'reply'> & { earlier?: Decision }): VNode | null {
  if (!reply) return null;
  const failed = 'error' in reply;
  const unsure = failed && ['offline', 'unexpected', 'unreachable'].includes(reply.error.code);
  const fault = unsure ? 'Your answer may not have arrived' : 'Your answer was not sent';
  const [title, tone] = failed ? ([fault, 'bad'] as const) : [VERDICTS[reply.status], TONES[reply.status]];
  const { message } = failed ? reply.error : reply;
  return (
    <Banner tone={tone} title={earlier ? title.replace('answer', `earlier “${labelOf(earlier)}”`) : title}>
      <p>
        {reveal(message.replace(/^(?:Counted|Queued): (.)/, (_, first: string) => first.toUpperCase()))}{' '}
        {failed && <WayOut fault={reply.error} />}
      </p>
    </Banner>
  );
}
