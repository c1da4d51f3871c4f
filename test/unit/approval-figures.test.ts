import { expect, test } from 'vitest';
import { approvalReader } from '../../client/routing/approvals.js';
import { CountersignError } from '../../workflows/core/values/error.js';

const approved = {
  rounds: [{ round: 1, draft: {} }],
  requests: [{ kind: 'confirmation', round: 1, decision: 'approve', openedAt: '2027-01-02T10:00:00Z' }],
};

const figuresWith = (fault) =>
  approvalReader({
    runs: async () => ({ items: ['kept', 'other'].map((runId) => ({ runId, executionId: runId })) }),
    get: async (runId) => (runId === 'kept' ? approved : Promise.reject(fault)),
  })('refund');

test('a listed run that is gone is left out of the figures, and an outage is not hidden', async () => {
  expect(await figuresWith(new CountersignError('not_found', 'Gone.'))).toMatchObject({ decided: 1 });
  await expect(figuresWith(new Error('Away.'))).rejects.toThrow('Away.');
});
