import { expect, test } from 'vitest';
import { createEndings } from '../../client/inbox/lists/endings.js';
import { CountersignError } from '../../workflows/core/values/error.js';

const run = {
  runId: 'refund/1',
  executionId: 'first',
  job: 'refund',
  startedAt: '2027-01-01T10:00:00Z',
  endedAt: '2027-01-01T11:00:00Z',
};
const requests = [
  { kind: 'confirmation', question: 'Refund 120?', decidedBy: ['lead'] },
  { kind: 'outcome', question: 'Was it done?', decidedBy: ['clerk'] },
];
const endingWith = (get) => createEndings({ get })(run, { name: 'lead', groups: [] });

test('a settled run is listed under what was approved', async () => {
  const ending = await endingWith(async () => ({ ...run, key: '1', status: 'completed', requests }));
  expect(ending).toEqual({
    ...run,
    status: 'completed',
    question: 'Refund 120?',
    decidedBy: ['lead'],
    settledBy: ['clerk'],
  });
});

test('a record that needs a worker costs its row the details, but a lost server fails the page', async () => {
  const failing = (code) => () => Promise.reject(new CountersignError(code, 'It failed.'));
  expect(await endingWith(failing('no_worker'))).toMatchObject({
    ...run,
    reason: expect.stringMatching(/cannot be read/),
  });
  await expect(endingWith(failing('unreachable'))).rejects.toThrow('It failed.');
});
