import { connect } from 'countersign/client';
import { expect, onTestFinished, test } from 'vitest';
import { startBank } from '../soak/bank.js';
import { startWorkerProcess } from '../soak/worker-process.js';
import { gate } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress, uniqueName } from '../support/server.js';

test('a worker is killed after two payments, before it reports them, and in the middle of a task', async () => {
  const [allUnderWay, killed] = [gate(), gate()];
  let underWay = 0;
  const bank = await startBank(({ operation }) => {
    if (operation === 'read') return;
    if (++underWay === 3) allUnderWay.open();
    return killed.opened;
  });
  const settings = { address: temporalAddress(), bankUrl: bank.url, suffix: uniqueName('') };
  const client = await connect({ address: settings.address });
  let worker = await startWorkerProcess(settings);
  onTestFinished(() => Promise.all([worker.kill(), client.close(), bank.stop()]));
  const start = async (job, orderId, hold) => {
    const input = { ticket: orderId, generation: 1, orderId, account: orderId, amount: 5, quorum: 1, hold };
    return runOn(client, (await client.start(job + settings.suffix, input)).runId);
  };

  const [safe, unsafe, thinking] = [
    await start('guarded', 'a'),
    await start('unguarded', 'b'),
    await start('guarded', 'c', true),
  ];
  for (const run of [safe, unsafe]) await run.answer(await run.asked(), 'yes', 'ann');
  await allUnderWay.opened;
  await worker.kill();
  killed.open();
  worker = await startWorkerProcess(settings);

  const { status, action } = await safe.ended();
  expect(status).toBe('completed');
  expect(await unsafe.asked()).toMatchObject({ kind: 'outcome', reason: 'Its worker stopped reporting.' });
  expect(bank.calls.map(({ orderId, key }) => [orderId, key]).sort()).toEqual([
    ['a', action.idempotencyKey],
    ['a', action.idempotencyKey],
    ['b', undefined],
  ]);
  expect(bank.payments).toHaveLength(2);

  await thinking.asked();
  const { attempts } = (await thinking.get()).rounds[0].tasks.find(({ task }) => task === 'write_draft');
  expect(attempts.map(({ result }) => result)).toEqual(['unknown', 'success']);
});
