import type { Notice } from '../../workflows/core/protocol/record.js';
import type { Json } from '../../workflows/core/values/json.js';

/** Tells people that a request waits. A throw is retried; a `TaskError` says otherwise. */
export interface Notifier {
  (notice: Notice, context: { signal: AbortSignal }): unknown;
  /** Its name in the record. The default is the function's name. */
  channel?: string;
  /** Also hear `voted` and `closed`, one notice at a time, each with the last `receipt` that this function returned. */
  follows?: boolean;
}

/** What a notifier that `follows` may return. */
export interface Delivery {
  receipt?: Json;
}
