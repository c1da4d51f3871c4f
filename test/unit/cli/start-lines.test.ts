import { Readable } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { noWorker, SilentWorker } from '../../../client/temporal/faults.js';
import { startLines } from '../../../worker/cli/running/start-lines.js';

const startOne = (start) =>
  Readable.from(startLines({ start }, 'refund', Readable.from([{ line: 7, text: '1' }]), {})).toArray();

test('a worker that is busy with earlier lines is waited for', async () => {
  const start = vi.fn().mockRejectedValueOnce(new SilentWorker('queue')).mockResolvedValue({ runId: 'refund/1' });
  expect(await startOne(start)).toEqual([{ line: 7, runId: 'refund/1' }]);
});

test.each([
  ['stays silent', new SilentWorker('queue'), 12],
  ['is gone', noWorker('queue'), 1],
])('a worker that %s ends the command', async (_name, error, tries) => {
  const start = vi.fn().mockRejectedValue(error);
  await expect(startOne(start)).rejects.toBe(error);
  expect(start).toHaveBeenCalledTimes(tries);
});
