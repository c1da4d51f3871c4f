import { LRUCache } from 'lru-cache';
import pThrottle from 'p-throttle';
import { Refused } from './refused.js';

/** Temporal allows a namespace 10 list requests a second. Bursts stop short of that, and refreshes far short. */
const BURST_PER_SECOND = 8;
const REFRESHES_PER_SECOND = 5;
const MIN_REFRESH_MS = 2000;
const MAX_QUEUED = 200;
const MAX_REMEMBERED = 10_000;

export interface ListPacer {
  /** Waits for a turn to list. */
  turn(): Promise<void>;
  /** How long this viewer should wait before it lists again: the more viewers, the longer. */
  refreshAfterMs(viewer: string): number;
}

export function createListPacer(): ListPacer {
  const viewers = new LRUCache<string, true>({ max: MAX_REMEMBERED, ttl: MIN_REFRESH_MS, ttlAutopurge: true });
  const turn = pThrottle({ limit: BURST_PER_SECOND, interval: 1000, strict: true })(async () => {});
  return {
    async turn() {
      if (turn.queueSize >= MAX_QUEUED) throw new Refused('rate_limited', 'The inbox is busy. Try again shortly.');
      await turn();
    },
    refreshAfterMs(viewer) {
      const count = viewers.size + (viewers.has(viewer) ? 0 : 1);
      const wait = Math.max(MIN_REFRESH_MS, (count * 1000) / REFRESHES_PER_SECOND);
      // A viewer that misses its next refresh has gone.
      viewers.set(viewer, true, { ttl: wait * 2 });
      return wait;
    },
  };
}

/** Throws once a key has been used `times` times in one window. */
export function createAllowance(times: number, windowMs: number, message: string): (key: string) => void {
  const used = new LRUCache<string, number>({ max: MAX_REMEMBERED, ttl: windowMs, noUpdateTTL: true });
  return (key) => {
    const count = used.get(key) ?? 0;
    if (count >= times) throw new Refused('rate_limited', message);
    used.set(key, count + 1);
  };
}
