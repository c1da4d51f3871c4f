/** Notices that meet a rate limit or an absent receiver. Slack is a mock. */

import { TaskError } from 'countersign';
import { slack } from 'countersign/slack';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { withLastNotices } from '../../client/runs/last-notices.js';
import { served } from '../support/served.js';
import { buttonsOf, SLACK_TOKEN, startSlackMock, wordsOf } from '../support/slack-mock.js';

const eventually = (read) => expect.poll(read, { timeout: 80_000, interval: 200 });
const noticesOf = ({ requests }) => requests.flatMap(({ notices }) => notices);
const eventsOf = async ({ handle }) => (await handle.fetchHistory()).events;

async function servedWithSlack(mockOptions = {}, jobOptions = {}) {
  const mock = await startSlackMock(mockOptions);
  onTestFinished(mock.stop);
  const options = { channel: '#refunds', token: SLACK_TOKEN, inboxUrl: 'https://inbox.example.com' };
  return { mock, ...(await served({ ...jobOptions, notify: [slack({ ...options, apiUrl: mock.apiUrl })] })) };
}

/** A notifier that is away until the test says otherwise. Its receipt is the last event that it heard. */
function receiver(channel) {
  const state = { away: true, heard: [] };
  const notify = ({ event, receipt }) => {
    if (state.away) throw new Error('Away.');
    state.heard.push([event, receipt]);
    return { receipt: event };
  };
  return Object.assign(state, { notify: Object.assign(notify, { channel, follows: true, requestsOnly: true }) });
}

test('more requests at once than a notice has attempts all get their card, at one post a second', async () => {
  const { mock, start } = await servedWithSlack({ intervalsMs: { 'chat.postMessage': 1000 } });
  await Promise.all(Array.from({ length: 12 }, (_, index) => start({ orderId: `O-${index}` })));
  await eventually(() => mock.messages).toHaveLength(12);
  expect(new Set(mock.messages.map((card) => buttonsOf(card)[0].value)).size).toBe(12);
});

test('waiting out a rate limit spends no attempt, and adds nothing to the history', async () => {
  const calledAt = [];
  const limited = () => {
    calledAt.push(Date.now());
    if (calledAt.length <= 3) throw new TaskError('Too fast.', { retryAfterMs: 10 });
    if (calledAt.length === 4) throw new Error('Away.');
    return new Promise((resolve) => onFinished.push(resolve));
  };
  const onFinished = [];
  const run = await (await served({ notify: [limited] })).start();
  await eventually(() => calledAt).toHaveLength(5);
  const { raw } = await run.handle.describe();
  const carried = JSON.parse(Buffer.from(raw.pendingActivities[0].heartbeatDetails.payloads[0].data).toString());
  expect(carried).toEqual({ count: 3, totalMs: 6000 });
  onFinished[0]();
  await eventually(async () => noticesOf(await run.get())).toMatchObject([{ status: 'sent' }]);
  expect((await eventsOf(run)).filter((event) => event.activityTaskScheduledEventAttributes)).toHaveLength(1);
});

test('a card loses its buttons although Slack is away as the run ends', async () => {
  const { mock, start, client } = await servedWithSlack();
  const run = await start();
  await eventually(async () => noticesOf(await run.get())).toMatchObject([{ status: 'sent' }]);
  mock.faults.push(...Array(100).fill({ status: 503 }));
  await run.approve();
  const result = await run.result();
  expect(result.status).toBe('completed');
  expect(noticesOf(await withLastNotices(client.temporal, result))[1]).toMatchObject({ status: 'sending' });
  mock.faults.length = 0;
  await eventually(async () => noticesOf(await withLastNotices(client.temporal, result))[1].status).toBe('sent');
  expect(mock.messages.map((card) => buttonsOf(card).map(({ action_id }) => action_id))).toEqual([['open']]);
});

test("a cancelled run's notices outlive it and its worker, in order, and no channel waits for another", async () => {
  const [back, gone] = [receiver('back'), receiver('gone')];
  const { start, client, startWorker } = await served({ notify: [gone.notify, back.notify] });
  const run = await start();
  await run.asked();
  await run.handle.cancel();
  const result = await run.result();
  expect(result.status).toBe('cancelled');
  await startWorker();
  back.away = false;
  await client.temporal.workflow.getHandle(noticesOf(result)[0].handedTo).terminate();
  await eventually(async () =>
    noticesOf(await withLastNotices(client.temporal, result)).map(({ channel, status }) => `${channel} ${status}`),
  ).toEqual(['gone failed', 'back sent', 'gone failed', 'back sent']);
  expect(back.heard).toEqual([
    ['asked', undefined],
    ['closed', 'asked'],
  ]);
});

test('a run whose notices are sent starts no workflow for them, and records no patch', async () => {
  const run = await (await served()).start();
  await eventually(async () => noticesOf(await run.get())).toMatchObject([{ status: 'sent' }]);
  await run.approve();
  await run.result();
  expect(JSON.stringify(await eventsOf(run))).not.toMatch(/countersignNotices|core_patch/);
});

test("half an emoji in a notifier's error reaches the record, and the worker lives", async () => {
  const cut = () => Promise.reject(new TaskError('cut 😀'.slice(0, -1), { kind: 'permanent' }));
  const run = await (await served({ notify: [cut] })).start();
  await eventually(async () => noticesOf(await run.get())).toMatchObject([{ status: 'failed', error: 'cut \ufffd' }]);
});

test('after a lapse, the old card no longer says "Approved", and the new one names the change as money', async () => {
  const paid = z.int().meta({ money: { unit: 'minor', currency: 'EUR' } });
  const order = { output: z.object({ paid, shipped: z.boolean() }) };
  const { mock, start, world } = await servedWithSlack({}, { order });
  const run = await start();
  await eventually(() => mock.messages).toHaveLength(1);
  world.order.paid = 950;
  const first = await run.asked();
  await run.answer(first, 'approve');
  await eventually(() => mock.messages.map(wordsOf)).toEqual([
    expect.stringContaining('The approval no longer holds'),
    expect.stringContaining('read_order.paid is now "9.50 EUR" (was "10.00 EUR")'),
  ]);
  expect(wordsOf(mock.messages[0])).not.toContain('Approved');
  await run.answer(await run.asked(first), 'approve');
  await eventually(() => wordsOf(mock.messages[1])).toContain('Approved by');
});
