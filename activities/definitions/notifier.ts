import type { EndedNotice } from '../../workflows/core/protocol/notices.js';
import type { Notice } from '../../workflows/core/protocol/record.js';
import type { Json } from '../../workflows/core/values/json.js';

/** Tells people that a request waits, or that a run has ended. A throw is retried; a `TaskError` says otherwise. */
export interface Notifier {
  (notice: Notice | EndedNotice, context: { signal: AbortSignal }): unknown;
  /** Its name in the record. The default is the function's name. */
  channel?: string;
  /** Also hear `voted`, `closed` and `lapsed`, one at a time, each with the last `receipt` that this function returned. */
  follows?: boolean;
  /** It does not hear `ended`, so a run that asks nobody spends nothing on it. `requestsOnly()` sets this. */
  requestsOnly?: boolean;
}

export const channelOf = ({ channel, name }: { channel?: string; name: string }): string =>
  channel || name || 'function';

/** Makes a notifier hear only of requests, so that every notice that it gets has a `request`. */
export function requestsOnly(
  notify: ((notice: Notice, context: { signal: AbortSignal }) => unknown) & Pick<Notifier, 'channel' | 'follows'>,
): Notifier {
  // A run that began before the notifier was wrapped still sends its end.
  const filtered: Notifier = (notice, context) => (notice.event === 'ended' ? undefined : notify(notice, context));
  return Object.assign(filtered, { channel: channelOf(notify), follows: notify.follows, requestsOnly: true });
}

/** What a notifier that `follows` may return. */
export interface Delivery {
  receipt?: Json;
}
