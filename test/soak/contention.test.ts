import { connect } from 'countersign/client';
import { expect, onTestFinished, test } from 'vitest';
import { openRequest } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress, uniqueName } from '../support/server.js';
import { ORDER_TOTAL, startBank, sumOf } from './bank.js';
import { startWorkerProcess } from './worker-process.js';

const AMOUNT = 300;
const CAP = 4000;
const ORDERS = 20;
const PER_ORDER = Math.floor(ORDER_TOTAL / AMOUNT);

/**
 * The first ten orders each have an account of their own, and both jobs contend for their balance. The other ten
 * share one account in one job, so its cap is reached while their balances still have room.
 */
function ticketOf(index) {
  const [order, turn] = [index % ORDERS, Math.floor(index / ORDERS)];
  const isCapped = order >= ORDERS / 2;
  const refund = { ticket: `T-${index}`, generation: 1, orderId: `O-${order}`, amount: AMOUNT };
  return {
    job: isCapped || turn % 2 ? 'guarded' : 'unguarded',
    input: { ...refund, account: isCapped ? 'shared' : `own-${order}`, quorum: 1 },
  };
}

test('200 runs for 20 orders on three workers pay up to each balance and the cap, and no further', async () => {
  const bank = await startBank(() => {});
  const settings = { address: temporalAddress(), bankUrl: bank.url, suffix: uniqueName(''), cap: CAP };
  const client = await connect({ address: settings.address });
  const workers = await Promise.all([1, 2, 3].map(() => startWorkerProcess(settings)));
  onTestFinished(() => Promise.all([...workers.map((worker) => worker.kill()), client.close(), bank.stop()]));

  const tickets = Array.from({ length: 200 }, (_, index) => ticketOf(index));
  const waiting = tickets.entries();
  const asked = [];
  async function startRuns() {
    for (const [index, { job, input }] of waiting) {
      const run = runOn(client, (await client.start(job + settings.suffix, input)).runId);
      asked[index] = { run, request: await run.asked() };
    }
  }
  // Every run has passed its checks on a full balance before any is approved.
  await Promise.all(Array.from({ length: 20 }, startRuns));
  const records = await Promise.all(
    asked.map(async ({ run, request }) => {
      await run.handle.signal('countersign.answer', { requestId: request.id, answer: 'yes', by: 'ann' });
      const record = await run.until((now) => now.endedAt || openRequest(now)?.kind === 'case');
      if (record.endedAt) return record;
      await run.answer(openRequest(record), 'no', 'ann');
      return run.ended();
    }),
  );

  const paidWhere = (field, value) => sumOf(bank.payments.filter((payment) => payment[field] === value));
  const perOrder = Array.from({ length: ORDERS }, (_, order) => paidWhere('orderId', `O-${order}`));
  expect(perOrder.slice(0, ORDERS / 2)).toEqual(Array(ORDERS / 2).fill(PER_ORDER * AMOUNT));
  expect(Math.max(...perOrder)).toBeLessThanOrEqual(ORDER_TOTAL);
  expect(paidWhere('account', 'shared')).toBeLessThanOrEqual(CAP);
  expect(paidWhere('account', 'shared')).toBeGreaterThan(CAP - AMOUNT);
  expect(new Set(bank.payments.map(({ pid }) => pid)).size).toBeGreaterThan(1);

  const stoppedBy = ({ rounds }) => rounds.at(-1).problems[0]?.code;
  const endings = records.map((record) =>
    [record.status, stoppedBy(record), bank.paymentsOf(record.key).length].join(),
  );
  expect(new Set(endings)).toEqual(new Set(['completed,,1', 'rejected,too_much,0', 'rejected,over_limit,0']));
}, 300_000);
