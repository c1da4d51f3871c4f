import { createHash } from 'node:crypto';
import { connect } from 'countersign/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { Input, paid, REQUEST, refundJob } from '../support/refunds.js';
import { served } from '../support/served.js';
import { temporalAddress } from '../support/server.js';

const PATIENTLY = { timeout: 60_000 };
const AUTO = { policy: () => 'auto', approvers: ['lead'] };

async function rejected(run) {
  await run.answer(await run.asked(), 'no');
  await run.result();
  return run;
}

async function newClient() {
  const client = await connect({ address: temporalAddress() });
  onTestFinished(() => client.close());
  return client;
}

/** As retention does. */
async function remove({ temporal }, ...runIds) {
  const { namespace } = temporal.options;
  for (const workflowId of runIds)
    await temporal.workflowService.deleteWorkflowExecution({ namespace, workflowExecution: { workflowId } });
  for (const runId of runIds)
    await vi.waitFor(() => expect(temporal.workflow.getHandle(runId).describe()).rejects.toThrow(), 120_000);
}

test.each([
  ['the default key', undefined],
  ['a key of its own', ({ orderId }) => orderId],
])('with %s, what the schema fills in makes no second run', async (_name, key) => {
  const { name, world, client, start, startWorker } = await served({ key, confirm: AUTO });
  const first = await start();
  await first.result();
  const input = Input.extend({ currency: z.string().default('EUR'), at: z.number().default(Math.random) });
  const changed = refundJob(name, world, { key, input });
  await startWorker({ key, input, confirm: AUTO });
  expect(await client.start(changed, REQUEST)).toMatchObject({ runId: first.runId, existing: true });

  const other = { orderId: 'O-2', amount: 5 };
  const second = await client.start(changed, other);
  await second.result();
  expect(await client.start(changed, other)).toMatchObject({ runId: second.runId, existing: true });
  expect(paid(world)).toEqual([100, 5]);
});

test("a run under 0.1.0's key, which counted defaults too, is found and restarted", async () => {
  const input = Input.extend({ currency: z.string().default('EUR') });
  const { name, client, start } = await served({ key: undefined, input });
  const inputHash = createHash('sha256')
    .update('{"amount":100,"currency":"EUR","orderId":"O-1"}')
    .digest('hex')
    .slice(0, 32);
  const key = inputHash.slice(0, 16);
  await client.temporal.workflow.start('countersignJob', {
    ...{ workflowId: `${name}/${key}`, taskQueue: `countersign/${name}`, memo: { 'countersign.start': { inputHash } } },
    args: [{ job: name, key, input: { ...REQUEST, currency: 'EUR' } }],
  });
  expect(await rejected(await start())).toMatchObject({ runId: `${name}/${key}`, existing: true });
  expect(await start({}, { restart: true })).toMatchObject({ runId: `${name}~2/${key}`, existing: false });
  expect(await start()).toMatchObject({ runId: `${name}~2/${key}`, existing: true });
});

test('any stored generation blocks its key, for every client', { timeout: 240_000 }, async () => {
  const { name, refund, world, client, start } = await served();
  const early = await newClient();
  await early.start(refund, { ...REQUEST, orderId: 'other' });
  const gone = [await rejected(await start()), await rejected(await start({}, { restart: true }))];
  const third = await start({}, { restart: true });
  await third.approve();
  await third.result();
  gone.push(await rejected(await start({ orderId: 'O-2' })));
  const second = await start({ orderId: 'O-2' }, { restart: true });
  await remove(client, ...gone.map(({ runId }) => runId));

  for (const one of [client, await newClient()]) {
    expect(await one.start(refund, REQUEST)).toMatchObject({ runId: `${name}~3/O-1`, existing: true });
    await expect(one.start(refund, REQUEST, { restart: true })).rejects.toThrow('its action was done');
  }
  expect(await early.start(refund, { ...REQUEST, orderId: 'O-2' })).toMatchObject({ runId: second.runId });
  expect(paid(world)).toEqual([100]);
});

test('starts share one query of the index', async () => {
  const { client, start } = await served();
  const listing = vi.spyOn(client.temporal.workflowService, 'listWorkflowExecutions');
  await Promise.all(['a', 'b'].map((orderId) => start({ orderId })));
  await start({ orderId: 'a' });
  expect(listing).toHaveBeenCalledTimes(1);
});

test.each([
  ['whose review alone has too long an id', '注'.repeat(79)],
  ['whose restart has too long an id', '注'.repeat(79).concat('ab')],
  ['that is too long for any id', 'я'.repeat(160)],
])('a key %s runs and restarts', async (_name, orderId) => {
  const { client, name, start, world } = await served();
  await rejected(await start({ orderId }));
  const run = await start({ orderId }, { restart: true });
  await expect.poll(async () => (await client.pending({ job: name })).items[0]?.runId, PATIENTLY).toBe(run.runId);
  await run.approve();
  expect(await run.result()).toMatchObject({ status: 'completed', key: orderId });
  expect(await start({ orderId })).toMatchObject({ runId: run.runId, existing: true });
  expect(paid(world)).toEqual([100]);
});
