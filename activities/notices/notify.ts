import { Context } from '@temporalio/activity';
import { hasAttemptLeft, NO_WAITS, nextTry, type Waits } from '../../workflows/core/notices/retries.js';
import { type Call, NOTICE_TIMEOUT_MS, type Reply } from '../../workflows/core/protocol/activities.js';
import type { AnyNotice } from '../../workflows/core/protocol/notices.js';
import { asTaskError } from '../definitions/errors.js';
import type { Job } from '../definitions/job.js';
import type { Delivery } from '../definitions/notifier.js';
import { changed } from '../definitions/registry.js';
import { failure } from '../failure.js';
import { messageOf } from '../secrets.js';
import { supervise } from '../supervise.js';

const undelivered = (message: string, nextRetryDelay?: number): Error =>
  failure({ message, type: 'NoticeFailed', nonRetryable: nextRetryDelay === undefined, nextRetryDelay });

/** A function that takes every notice for a request's trips over the one that has none, and would at each try. */
const missesRequest = ({ event }: AnyNotice, error: unknown): boolean =>
  event === 'ended' && error instanceof TypeError && /(of|it is) undefined/.test(error.message);

const WITHOUT_REQUEST =
  'An "ended" notice has no request. To hear only of requests, wrap the function in requestsOnly().';

/** One try. Temporal counts the tries, and heartbeats carry how many of them only met a rate limit. */
export async function notify(
  job: Job,
  { channel, notice }: Call<'countersignNotify'>,
): Promise<Reply<'countersignNotify'>> {
  const notifier = job.notifiers.get(channel) ?? changed(`The job no longer has the notifier "${channel}".`);
  const activity = Context.current();
  const tries = activity.info.attempt;
  const waits = (activity.info.heartbeatDetails as Waits | undefined) ?? NO_WAITS;
  if (!hasAttemptLeft(tries - 1, waits)) throw undelivered('Its worker stopped reporting.');
  try {
    const supervision = { timeoutMs: NOTICE_TIMEOUT_MS, details: waits, cancellable: true };
    const delivery = await supervise(supervision, ({ signal }) => notifier(notice, { signal }));
    // What a plain function happens to return, such as an HTTP response, stays out of the history.
    return { receipt: notifier.follows ? (delivery as Delivery | undefined)?.receipt : undefined };
  } catch (error) {
    if (missesRequest(notice, error)) throw undelivered(`${WITHOUT_REQUEST} ${messageOf(error)}`);
    const { kind = 'transient', retryAfterMs } = asTaskError(error) ?? {};
    const next = kind === 'transient' ? nextTry(tries, waits, retryAfterMs) : undefined;
    if (next) activity.heartbeat(next.waits);
    throw undelivered(messageOf(error), next?.delayMs);
  }
}
