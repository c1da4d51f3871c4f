import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tally } from '../../../workflows/core/backtest/tally.js';

const rule = { limit: 'free', job: 'refund', max: 50, perMs: 1000, countsRuns: false, hasBy: false, onlyAuto: true };

function runOf({ atMs, amount, rejected }, index) {
  const first = { atMs: atMs * 10 + index / 100, failed: [], approvals: 0, spends: [{ rule, amount }] };
  return { runId: `run-${index}`, first, objection: rejected ? { decision: 'reject', by: ['lead'] } : undefined };
}

test('limits are played in order of time, whatever the order of the runs', () => {
  const past = fc.array(fc.record({ atMs: fc.nat(300), amount: fc.nat(60), rejected: fc.boolean() }), {
    maxLength: 20,
  });
  fc.assert(
    fc.property(past, (given) => {
      const runs = given.map(runOf);
      const through = [];
      for (const run of runs.toSorted((a, b) => a.first.atMs - b.first.atMs)) {
        // Totals round up to their bucket of 10 ms.
        const counting = [
          ...through.filter(({ first }) => Math.ceil(first.atMs / 10) * 10 + 1000 > run.first.atMs),
          run,
        ];
        if (counting.reduce((sum, { first }) => sum + first.spends[0].amount, 0) <= 50) through.push(run);
      }
      const { automatic, objected } = tally(runs.toReversed());
      expect([automatic, objected.map(({ runId }) => runId)]).toEqual([
        through.length,
        through.filter(({ objection }) => objection).map(({ runId }) => runId),
      ]);
    }),
    { seed: 1, numRuns: 200 },
  );
});
