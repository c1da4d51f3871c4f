import fc from 'fast-check';
import { expect, test } from 'vitest';
import { retryAfterMs } from '../../activities/retry-after.js';
import { MOST_TRIES, NO_WAITS, nextTry } from '../../workflows/core/notices/retries.js';

/** The delays before a notice is given up, where each try asks for the wait that `asked` gives, or for none. */
function delays(asked) {
  const all = [];
  let next = nextTry(1, NO_WAITS, asked(0));
  while (next && all.length < 2 * MOST_TRIES) {
    all.push(next.delayMs);
    next = nextTry(all.length + 1, next.waits, asked(all.length));
  }
  return all;
}

test('a notice has eight attempts, however many rate limits came first', () => {
  const backoff = [1, 2, 4, 8, 16, 32, 64].map((seconds) => seconds * 1000);
  expect(delays(() => undefined)).toEqual(backoff);
  expect(delays((index) => (index < 100 ? 1000 : undefined)).slice(100)).toEqual(backoff);
});

test('whatever a receiver asks, no try comes sooner, and the tries end in about a day', () => {
  const wait = fc.oneof(fc.constantFrom(undefined, 0, -1, NaN, Infinity), fc.nat(100_000), fc.double());
  fc.assert(
    fc.property(fc.array(wait, { minLength: 1 }), (waits) => {
      const asked = (index) => waits[index % waits.length];
      const all = delays(asked);
      expect(all.length).toBeLessThan(MOST_TRIES);
      expect(all.reduce((sum, delayMs) => sum + delayMs, 0)).toBeLessThanOrEqual(86_400_000 + 127_000);
      expect(all.filter((delayMs, index) => !Number.isInteger(delayMs) || delayMs < asked(index))).toEqual([]);
    }),
    { seed: 1 },
  );
});

test.each([
  [{ 'retry-after': '7' }, 7000],
  [{ 'retry-after': ' 1.5 ' }, 1500],
  [{ 'retry-after': '3, 3' }, 3000],
  [{ 'retry-after': '7', 'retry-after-ms': '250.5' }, 251],
  [{ 'retry-after': 'Sun, 06 Nov 1994 08:49:37 GMT' }, 37_000],
  [{ 'retry-after': 'Sunday, 06-Nov-94 08:49:37 GMT' }, 37_000],
  [{ 'retry-after': 'Sun Nov  6 08:49:37 1994' }, 37_000],
  [{ 'retry-after': 'Sun, 06 Nov 1994 08:00:00 GMT' }, 0],
  [{ 'retry-after': '-5' }, undefined],
  [{ 'retry-after': 'soon' }, undefined],
  [{ 'retry-after': '' }, undefined],
  [{}, undefined],
])('the headers %j ask for a wait of %s ms', (headers, expected) => {
  expect(retryAfterMs(headers, Date.UTC(1994, 10, 6, 8, 49))).toBe(expected);
});
