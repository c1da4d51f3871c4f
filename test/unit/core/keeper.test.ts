import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openBooks, storeBooks } from '../../../workflows/core/acting/books.js';
import { keep } from '../../../workflows/core/acting/keep.js';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { sizeInBytes } from '../../../workflows/core/values/json.js';

const rule = { limit: 'daily', job: 'refund', max: 100, perMs: 1000, countsRuns: false, hasBy: true, onlyAuto: false };
const named = (id) => ({ id, label: id });
const handedOn = (books, nowMs) => openBooks(JSON.parse(JSON.stringify(storeBooks(books, nowMs))));
const reserving = (runId, amount, by = 'all') => ({
  do: 'reserve',
  runId,
  sinceMs: 0,
  rule,
  by: named(by),
  amount,
  lastsMs: 500,
  regardless: false,
});

const noise = { twice: fc.boolean(), handsOn: fc.boolean() };
const runId = fc.constantFrom('a', 'b', 'c', 'd');

test('a lock has one holder, goes to its waiters in order, and heeds no earlier attempt', () => {
  const step = fc.record({
    runId,
    do: fc.constantFrom('lock', 'lock', 'unlock', 'finish'),
    isStale: fc.boolean(),
    ...noise,
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      let books = openBooks();
      let queue = [];
      for (const [sinceMs, { twice, handsOn, isStale, ...sent }] of steps.entries()) {
        const stale = isStale && queue.includes(sent.runId);
        const call = { ...sent, sinceMs: stale ? -1 : sinceMs, lock: named('x'), spent: true };
        const { reply, woken = [] } = keep(books, call, sinceMs);
        if (twice) expect(keep(books, call, sinceMs).reply).toEqual(reply);
        if (handsOn) books = handedOn(books, sinceMs);
        if (stale) expect(reply.is).toBe('superseded');
        else if (call.do === 'lock') {
          queue = [...new Set([...queue, call.runId])];
          expect(reply).toEqual(queue[0] === call.runId ? { is: 'ok' } : { is: 'held', by: queue[0] });
        } else {
          expect(woken).toEqual(queue[0] === call.runId ? queue.slice(1, 2) : []);
          queue = queue.filter((other) => other !== call.runId);
        }
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('no window holds more than the limit, little is refused that fits, and there is room when it was promised', () => {
  const step = fc.record({ afterMs: fc.nat(400), amount: fc.nat(110), spent: fc.boolean(), ...noise });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      let books = openBooks();
      let nowMs = 0;
      const payments = [];
      const paidWithin = (ms) => payments.reduce((sum, [atMs, amount]) => sum + (nowMs - atMs < ms ? amount : 0), 0);
      for (const [index, { afterMs, amount, spent, twice, handsOn }] of steps.entries()) {
        nowMs += afterMs;
        const call = reserving(`run-${index}`, amount);
        if (twice) keep(books, call, nowMs);
        const { reply } = keep(books, call, nowMs);
        if (handsOn) books = handedOn(books, nowMs);
        if (reply.is === 'over') {
          expect(paidWithin(rule.perMs * 1.01) + amount).toBeGreaterThan(rule.max);
          expect(reply.roomAtMs === undefined).toBe(amount > rule.max);
          const replyAt = (atMs) => keep(handedOn(books, nowMs), call, atMs).reply.is;
          if (reply.roomAtMs) expect([replyAt(reply.roomAtMs - 1), replyAt(reply.roomAtMs)]).toEqual(['over', 'ok']);
          continue;
        }
        for (const _ of twice ? [1, 2] : [1])
          keep(books, { do: 'finish', runId: call.runId, sinceMs: 0, spent }, nowMs);
        if (spent) payments.push([nowMs, amount]);
        expect(paidWithin(rule.perMs)).toBeLessThanOrEqual(rule.max);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('fractions add up as they are written', () => {
  const books = openBooks();
  const reserve = (runId, amount) =>
    keep(books, { ...reserving(runId, amount), rule: { ...rule, max: 0.3 } }, 0).reply.is;
  expect([reserve('a', 0.1), reserve('b', 0.2), reserve('c', 0.01)]).toEqual(['ok', 'ok', 'over']);
});

test('a keeper refuses new totals before its books outgrow a payload, and still hands out locks', () => {
  const books = openBooks();
  let index = 0;
  while (keep(books, reserving(`run-${++index}`, 1, `customer-${index}`), 0).reply.is === 'ok');
  expect(sizeInBytes(storeBooks(books, 0))).toBeLessThan(BOUNDS.keeperBytes);
  expect(keep(books, { do: 'lock', runId: 'a', sinceMs: 0, lock: named('x') }, 0).reply.is).toBe('ok');
  expect(storeBooks(books, 10_000).limits).toEqual([]);
});
