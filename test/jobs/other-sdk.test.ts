/** Runs that are started with Temporal's own client at its defaults, which allow a finished id to start again. */

import { expect, onTestFinished, test } from 'vitest';
import { gate, paid, REQUEST } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { served } from '../support/served.js';

const PATIENTLY = { timeout: 120_000 };
const AUTO = { policy: () => 'auto', approvers: ['lead'] };

const startPlainly = ({ client, name }, more = {}) =>
  client.temporal.workflow.start('countersignJob', {
    ...{ workflowId: `${name}/O-1`, taskQueue: `countersign/${name}`, ...more },
    args: [{ job: name, key: 'O-1', input: REQUEST }],
  });

async function exported({ client, name }) {
  const records = [];
  for await (const line of client.audit({ job: name })) records.push(JSON.parse(line));
  return records;
}

test.each([
  ['plainly', startPlainly],
  ['by the client', ({ start }) => start()],
])('an id that was started %s acts once, and is exported once', async (_how, startFirst) => {
  const desk = await served({ confirm: AUTO });
  const first = await (await startFirst(desk)).result();
  expect(first.status).toBe('completed');
  for (const _again of [1, 2]) expect(await (await startPlainly(desk)).result()).toEqual(first);
  expect(await desk.start()).toMatchObject({ runId: first.runId, existing: true });
  await expect(desk.start({}, { restart: true })).rejects.toThrow('its action was done');
  await expect.poll(() => exported(desk), PATIENTLY).toEqual([first]);
  expect(paid(desk.world)).toEqual([100]);
});

test('a repeat that is terminated or cancelled at once hides no action', async () => {
  const desk = await served({ confirm: AUTO });
  const first = await (await desk.start()).result();
  await desk.stopWorker();
  await (await startPlainly(desk)).terminate();
  await desk.startWorker();
  await expect(desk.start({}, { restart: true })).rejects.toThrow('its action was done');
  await desk.stopWorker();
  const cancelled = await startPlainly(desk);
  await cancelled.cancel();
  await desk.startWorker();
  expect(await cancelled.result()).toEqual(first);
  expect(paid(desk.world)).toEqual([100]);
});

test('a repeat of a run that was terminated in mid-action only asks what happened', async () => {
  const [acting, over] = [gate(), gate()];
  let calls = 0;
  const run = async () => {
    acting.open(calls++);
    await over.opened;
  };
  const desk = await served({ confirm: AUTO, action: { idempotent: false, run } });
  // A worker waits for its actions before it stops.
  onTestFinished(() => over.open());
  const first = await startPlainly(desk);
  await acting.opened;
  const repeat = runOn(desk.client, first.workflowId);
  await repeat.until(({ action }) => action);
  await first.terminate();
  const second = await startPlainly(desk);
  await expect.poll(async () => (await repeat.get()).status, PATIENTLY).toBe('action_unknown');
  expect(await repeat.answer(await repeat.asked(), 'done')).toMatchObject({ status: 'counted' });
  expect(await second.result()).toMatchObject({ status: 'completed', action: { settledBy: 'lead' } });
  over.open();
  await expect.poll(() => exported(desk), PATIENTLY).toMatchObject([{ status: 'completed' }]);
  expect(calls).toBe(1);
});

test('two runs that acted under one id, as 0.1.0 let them, are both exported', async () => {
  const desk = await served({ confirm: AUTO });
  // With a memo, a run does not look for an earlier one.
  const memo = { 'countersign.start': {} };
  const first = await (await startPlainly(desk, { memo })).result();
  const second = await (await startPlainly(desk, { memo })).result();
  await expect.poll(() => exported(desk), PATIENTLY).toEqual([second, first]);
});
