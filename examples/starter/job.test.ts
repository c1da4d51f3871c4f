import { silence, testRun } from 'countersign/testing';
import { expect, test, vi } from 'vitest';
import { payments, refund } from './job.js';

// The first run fetches Temporal's test server.
vi.setConfig({ testTimeout: 180_000 });

const input = { orderId: 'O-17', amount: 150 };

test('the review corrects the amount, and a yes pays it', async () => {
  const run = await testRun(refund, { input, answers: ['yes'], action: 'real' });
  expect(run.status).toBe('completed');
  expect([...payments.values()]).toEqual([{ orderId: 'O-17', amount: 120 }]);
});

test('four days of silence pay nothing', async () => {
  const run = await testRun(refund, { input, answers: [silence, silence, silence, silence] });
  expect(run.status).toBe('exceeded_max_retries');
  expect(run.action).toBeUndefined();
});

test('an agent that keeps overpaying makes a case', async () => {
  const overpays = () => ({ orderId: 'O-17', amount: 900 });
  const run = await testRun(refund, { input, agents: { write_draft: { rules: overpays } } });
  expect(run.status).toBe('needs_human');
  expect(run.rounds.at(-1)?.problems).toMatchObject([{ code: 'amount_exceeds_paid' }]);
});
