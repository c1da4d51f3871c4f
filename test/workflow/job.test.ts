/** The stock job's long waits, on the time-skipping server. */

import { silence, testRun } from 'countersign/testing';
import { expect, test } from 'vitest';
import { newWorld, REQUEST, refundJob } from '../support/refunds.js';

async function play(options, { input = REQUEST, answers, action = () => {} }) {
  const world = newWorld();
  const pay = (call) => action(world.ledger.push(call.draft));
  return {
    world,
    record: await testRun(refundJob('refund', world, options), { input, answers, action: pay, notify: 'real' }),
  };
}

test('each silence brings a reminder, also to the backup, and in the end nothing is paid', async () => {
  const confirm = { approvers: ['lead'], backup: { approvers: ['deputy'], fromAttempt: 3 } };
  const { record, world } = await play({ confirm }, { answers: Array(4).fill(silence) });
  expect([record.status, world.ledger]).toEqual(['exceeded_max_retries', []]);
  expect(world.notices.map(({ event, request }) => `${event} ${request.approvers}`)).toEqual([
    'asked lead',
    'reminded lead',
    'reminded lead,deputy',
    'reminded lead,deputy',
  ]);
});

test('a case that nobody decides ends at its deadline', async () => {
  const { record } = await play({}, { input: { ...REQUEST, amount: 5000 }, answers: Array(4).fill(silence) });
  expect(record.status).toBe('timeout');
  expect((Date.parse(record.endedAt) - Date.parse(record.startedAt)) / 86_400_000).toBeCloseTo(7, 1);
});

test('exhausted retries leave the outcome unknown, and no silence settles it', async () => {
  const action = () => Promise.reject(new Error('Reset.'));
  const { record, world } = await play({}, { action, answers: ['yes', ...Array(5).fill(silence)] });
  expect([record.status, record.endedAt, world.ledger.length]).toEqual(['action_unknown', undefined, 5]);
});
