/** What passes between the main thread and the one that beats while it is blocked. */

import type { MessagePort } from 'node:worker_threads';
import type { ConnectionOptions } from '@temporalio/client';
import type { Payload } from '@temporalio/common';

export const TICK_MS = 500;
export const BEAT_DEADLINE_MS = 3000;

/** The places in `ThreadData.shared`. */
export const TICKS = 0;
export const SENDING = 1;
/** The places in `Order.counts`. */
export const SENT = 0;
export const ACCEPTED = 1;

export type Server = Pick<ConnectionOptions, 'address' | 'apiKey' | 'metadata' | 'tls'>;

export interface ThreadData {
  server: Server;
  /** Carries `[id, order]`, and `[id]` to withdraw an order. */
  orders: MessagePort;
  shared: Int32Array;
}

export interface Order {
  request: { namespace: string; taskToken: Uint8Array; details: { payloads?: Payload[] } };
  /** When the running code's time is up, by `Date.now()`. */
  untilMs: number;
  counts: Int32Array;
}
