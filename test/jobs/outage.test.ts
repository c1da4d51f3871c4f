import { expect, test } from 'vitest';
import { gate, paid } from '../support/refunds.js';
import { served } from '../support/served.js';

test('an answer sent while no worker runs is queued, and the action later runs once', async () => {
  const { start, world, stopWorker, startWorker } = await served();
  const run = await start();
  const request = await run.asked();
  await stopWorker();
  expect(await run.answer(request, 'yes')).toMatchObject({ status: 'queued' });
  expect(paid(world)).toEqual([]);
  await startWorker();
  const record = await run.result();
  expect(paid(world)).toEqual([100]);

  await stopWorker();
  expect(await run.get()).toEqual(record);
  expect(await run.answer(request, 'no', 'other')).toMatchObject({ status: 'already_decided', by: ['lead'] });
});

test('with the workers down, an answer sent before the deadline counts, and one sent after it does not', async () => {
  const { start, world, stopWorker, startWorker } = await served({ confirm: { deadline: '20 seconds' } });
  const [early, late] = [await start({ orderId: 'early', amount: 1 }), await start({ orderId: 'late', amount: 2 })];
  const requests = await Promise.all([early.asked(), late.asked()]);
  await stopWorker();
  await early.answer(requests[0], 'yes');
  await expect.poll(() => Date.now(), { timeout: 30_000 }).toBeGreaterThan(Date.parse(requests[1].deadline) + 1000);
  await late.answer(requests[1], 'yes');
  await startWorker();
  expect(await early.result()).toMatchObject({ status: 'completed' });
  expect(await late.result()).toMatchObject({ status: 'timeout', answers: [{ verdict: { reason: 'expired' } }] });
  expect(paid(world)).toEqual([1]);
});

test.each([
  [true, 'needs_human', []],
  [false, 'completed', [100]],
])(
  'an action that an outage has held up reads its facts once more (shipped: %s)',
  async (shipped, status, payments) => {
    const { start, world, stopWorker, startWorker } = await served();
    const run = await start();
    const request = await run.asked();
    const before = { ...world.order };
    const stopping = gate();
    // The worker stops while the sources are read again, and that read still sees the order unshipped.
    world.order = {
      paid: before.paid,
      get shipped() {
        stopping.open(stopWorker());
        return false;
      },
    };
    await Promise.all([run.answer(request, 'yes'), stopping.opened]);
    world.order = { ...before, shipped };
    const stoppedAt = Date.now();
    await expect.poll(() => Date.now() - stoppedAt, { timeout: 30_000 }).toBeGreaterThan(6000);
    await startWorker();
    const record = await run.until(({ status }) => status === 'needs_human' || status === 'completed');
    expect([record.status, paid(world), record.action === undefined]).toEqual([status, payments, shipped]);
  },
);
