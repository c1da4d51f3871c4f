import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reportOf } from '../../client/tools/call-report.js';

const base = { runId: 'refund/1', rounds: [], requests: [], input: {}, draft: {} };
const over = (status, more = {}) => reportOf({ ...base, status, endedAt: '2027-01-01T00:00:00Z', ...more });

test.each([
  ['completed', { action: { outcome: 'done', approvedBy: [], result: 0 } }, 'done', 'Done. Result: 0'],
  ['action_failed', { action: { outcome: 'not_done', error: 'Card closed.' } }, 'failed', 'Card closed.'],
  ['action_unknown', { endedAt: undefined }, 'unknown', 'Do not try it again.'],
  ['terminated', { action: { outcome: 'done' } }, 'unknown', 'may have taken effect'],
  ['terminated', {}, 'cancelled', 'nothing was done'],
  ['timeout', {}, 'expired', 'nothing was done'],
  ['failed', { reason: 'The shop is down.' }, 'failed', 'The shop is down.'],
  ['needs_human', { endedAt: undefined, requests: [{ id: 'r', status: 'open' }] }, 'pending', 'waits for a person'],
  [
    'partly_done',
    {
      action: { outcome: 'not_done' },
      actions: [
        { name: 'debit', status: 'done' },
        { name: 'credit', status: 'not_done' },
      ],
    },
    'partly_done',
    'debit done, credit not_done',
  ],
])('a run that is %s with %j is reported as %s', (status, more, told, words) => {
  expect(over(status, more)).toMatchObject({ status: told, message: expect.stringContaining(words) });
});

test('a report is plain JSON, and reads as done only for a run that completed', () => {
  const statuses = ['completed', 'action_failed', 'undone', 'partly_done', 'refused', 'rejected', 'timeout', 'failed'];
  const parts = { reason: fc.string(), draft: fc.jsonValue(), endedAt: fc.constant(undefined) };
  const property = fc.property(fc.constantFrom(...statuses), fc.record(parts, { requiredKeys: [] }), (status, more) => {
    const report = over(status, { ...more, rounds: [{ editedBy: 'lead', problems: [] }] });
    const isDone = status === 'completed' && !('endedAt' in more);
    expect([report.status === 'done', report.message.startsWith('Done')]).toEqual([isDone, isDone]);
    expect(report).toStrictEqual(JSON.parse(JSON.stringify(report)));
  });
  fc.assert(property, { seed: 1 });
});
