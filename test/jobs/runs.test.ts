import { connect } from 'countersign/client';
import { expect, test } from 'vitest';
import { freePort } from '../../worker/ports.js';
import { gate, paid, REQUEST } from '../support/refunds.js';
import { served } from '../support/served.js';
import { uniqueName } from '../support/server.js';

test('a key runs once, however often and however it is started', async () => {
  const { start, world, client, name } = await served();
  const runs = await Promise.all(Array.from({ length: 5 }, () => start()));
  expect(runs.filter(({ existing }) => !existing)).toHaveLength(1);
  await runs[0].approve();
  const first = await runs[0].result();
  const { reads } = world;

  const again = await client.start(name, { amount: 100, orderId: 'O-1' });
  expect([again.existing, await again.result()]).toEqual([true, first]);
  await expect(start({ amount: 99 })).rejects.toMatchObject({ code: 'key_conflict' });
  await expect(start({ orderId: ' O-1 ' })).rejects.toMatchObject({ code: 'key_conflict' });
  await expect(start({}, { restart: true })).rejects.toThrow('its action was done');
  expect([paid(world), world.reads]).toEqual([[100], reads]);
});

test('restarts that race start one run, which the key then leads to', async () => {
  const { start, world } = await served();
  const first = await start();
  await expect(start({}, { restart: true })).rejects.toThrow('still open');
  await first.answer(await first.asked(), 'no');
  await first.result();
  const racing = await Promise.allSettled([1, 2, 3].map(() => start({ amount: 60 }, { restart: true })));
  expect(racing.filter(({ value }) => value?.existing === false)).toHaveLength(1);
  const second = await start({ amount: 60 });
  await second.approve();
  await second.result();
  expect(paid(world)).toEqual([60]);
});

test('bad input is refused before a run starts, and does not hold up good input beside it', async () => {
  const { client, name } = await served();
  const deep = JSON.parse(`${'['.repeat(100)}${']'.repeat(100)}`);
  const inputs = [{ ...REQUEST, amount: 'ten' }, { ...REQUEST, orderId: 'x'.repeat(300_000) }, deep, REQUEST];
  const results = await Promise.allSettled(inputs.map((input) => client.start(name, input)));
  expect(results.map(({ reason, value }) => reason?.message ?? value.runId)).toEqual([
    expect.stringContaining('amount'),
    expect.stringContaining('over the limit'),
    expect.stringContaining('nested deeper'),
    `${name}/O-1`,
  ]);
});

test('what is missing is named: the server, a worker, a run, a request', async () => {
  const address = `127.0.0.1:${await freePort(0, 'nothing')}`;
  await expect(connect({ address })).rejects.toMatchObject({
    code: 'unreachable',
    message: expect.stringContaining(address),
  });
  const { client, refund } = await served();
  await expect(client.start('unserved', REQUEST)).rejects.toMatchObject({ code: 'no_worker' });
  const orphan = await client.start({ ...refund, name: uniqueName('unserved') }, REQUEST);
  await expect(orphan.result()).rejects.toMatchObject({ code: 'no_worker' });
  await expect(client.get('refund/none')).rejects.toMatchObject({ code: 'not_found' });
  await expect(client.runOf("x' OR 1")).rejects.toMatchObject({ code: 'not_found' });
  expect((await client.pending({ job: "x' OR CountersignJob != '\\" })).items).toEqual([]);
});

test('cancelling a run cancels its task', async () => {
  const [started, aborted] = [gate(), gate()];
  const patient = (_input, { signal }) => {
    started.open(signal.addEventListener('abort', aborted.open));
    return new Promise(() => {});
  };
  const { start, client, world } = await served({ draft: { agents: { patient } } });
  const run = await start();
  await started.opened;
  expect(await client.cancel(run.runId, { by: 'lead' })).toMatchObject({ status: 'cancelled' });
  await aborted.opened;
  expect(await run.result()).toMatchObject({ status: 'cancelled', reason: 'Cancelled by lead.' });
  expect(paid(world)).toEqual([]);
});

test('cancelled, terminated and expired runs leave the list, and a late answer gets the real reason', async () => {
  const lasting = await served();
  const brief = await served({ confirm: { maxAttempts: 1, timeout: '2 seconds' } });
  const { client } = lasting;
  const runs = [await lasting.start({ orderId: 'a' }), await lasting.start({ orderId: 'b' }), await brief.start()];
  const requests = await Promise.all(
    runs.map(async (run) => (await run.until(({ requests }) => requests[0])).requests[0]),
  );
  const listed = async () =>
    (await Promise.all([lasting, brief].map(({ name }) => client.pending({ job: name })))).flatMap(
      ({ items }) => items,
    );
  await expect.poll(async () => (await listed()).length, { timeout: 30_000 }).toBeGreaterThanOrEqual(2);

  await client.cancel(runs[0].runId);
  await runs[1].handle.terminate();
  expect((await runs[2].result()).status).toBe('exceeded_max_retries');
  await expect.poll(listed).toEqual([]);
  const late = await Promise.all(requests.map(({ id }) => client.answer({ requestId: id, answer: 'y', by: 'lead' })));
  expect(late.map(({ reason }) => reason)).toEqual(['cancelled', 'terminated', 'expired']);
  expect([paid(lasting.world), paid(brief.world)]).toEqual([[], []]);
  expect(await lasting.start({ orderId: 'b' }, { restart: true })).toMatchObject({ existing: false });
});
