import { type Call, NOTICE_TIMEOUT_MS, type Reply } from '../../workflows/core/protocol/activities.js';
import { asTaskError } from '../definitions/errors.js';
import type { Job } from '../definitions/job.js';
import type { Delivery } from '../definitions/notifier.js';
import { changed } from '../definitions/registry.js';
import { failure } from '../failure.js';
import { messageOf } from '../secrets.js';
import { supervise } from '../supervise.js';

export async function notify(
  job: Job,
  { channel, notice }: Call<'countersignNotify'>,
): Promise<Reply<'countersignNotify'>> {
  const notifier = job.notifiers.get(channel) ?? changed(`The job no longer has the notifier "${channel}".`);
  try {
    const supervision = { timeoutMs: NOTICE_TIMEOUT_MS, cancellable: true };
    const delivery = await supervise(supervision, ({ signal }) => notifier(notice, { signal }));
    // What a plain function happens to return, such as an HTTP response, stays out of the history.
    return { receipt: notifier.follows ? (delivery as Delivery | undefined)?.receipt : undefined };
  } catch (error) {
    const { kind = 'transient', retryAfterMs } = asTaskError(error) ?? {};
    throw failure({
      message: messageOf(error),
      type: 'NoticeFailed',
      nonRetryable: kind !== 'transient',
      nextRetryDelay: retryAfterMs,
    });
  }
}
