import { retryAfterMs } from '../retry-after.js';

/** How long a receiver's reply says to wait, if it does. Status 429 is a rate limit even where it names no time. */
export function waitAskedBy({ status, headers }: Response): number | undefined {
  return retryAfterMs(Object.fromEntries(headers), Date.now()) ?? (status === 429 ? 0 : undefined);
}

/**
 * Gives each caller the time until its turn, one `intervalMs` after the last. Notices that a limit turned away would
 * otherwise all come back together, and all but one be turned away again.
 */
export function takingTurns(intervalMs: number): () => number {
  let freeAtMs = 0;
  return () => {
    const now = Date.now();
    const waitMs = Math.max(0, freeAtMs - now);
    freeAtMs = now + waitMs + intervalMs;
    return waitMs;
  };
}
