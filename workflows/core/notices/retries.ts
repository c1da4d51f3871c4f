/** When a notice is tried again. Waiting out a rate limit spends no attempt, and has a limit of its own. */

const SECOND = 1000;
const ATTEMPTS = 8;
const LONGEST_WAITING_MS = 24 * 3600 * SECOND;
/** A receiver that keeps asking for short waits gets longer ones, up to this. */
const LONGEST_PAUSE_MS = 60 * SECOND;

/** More than those limits allow, so it stops only a delivery whose counts were lost. */
export const MOST_TRIES = 2000;

/** What rate limits have cost one notice so far. */
export interface Waits {
  count: number;
  totalMs: number;
}

export const NO_WAITS: Waits = { count: 0, totalMs: 0 };

/** `tries` includes the waits, and the tries whose worker was lost. */
export const hasAttemptLeft = (tries: number, waits: Waits): boolean => tries - waits.count < ATTEMPTS;

/** What follows a failed try. Nothing, once the notice is given up. */
export function nextTry(
  tries: number,
  waits: Waits,
  retryAfterMs?: number,
): { delayMs: number; waits: Waits } | undefined {
  if (retryAfterMs === undefined || Number.isNaN(retryAfterMs)) {
    return hasAttemptLeft(tries, waits) ? { delayMs: SECOND * 2 ** (tries - waits.count - 1), waits } : undefined;
  }
  const count = waits.count + 1;
  const delayMs = Math.ceil(Math.max(retryAfterMs, Math.min(count * SECOND, LONGEST_PAUSE_MS)));
  const totalMs = waits.totalMs + delayMs;
  return totalMs <= LONGEST_WAITING_MS ? { delayMs, waits: { count, totalMs } } : undefined;
}
