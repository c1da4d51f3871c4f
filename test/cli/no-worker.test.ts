import { startWorker } from 'countersign/worker';
import { expect, onTestFinished, test } from 'vitest';
import { temporalAddress, uniqueName } from '../support/server.js';
import { countersign, jsonLines, launch } from './command.js';
import { refundJob } from './refund-job.js';

const env = { TEMPORAL_ADDRESS: temporalAddress() };

test('a job that no worker serves says so', async () => {
  const name = uniqueName('unserved');
  const { code, stderr } = await countersign(['run', name, '{}'], { env });
  expect(code).toBe(3);
  expect(stderr).toMatch(new RegExp(`No worker.*${name}`, 'i'));
});

test('while the worker is away, the wait says so, an answer is queued and an export is marked', async () => {
  const name = uniqueName('refund');
  const ledger = [];
  const start = () => startWorker({ jobs: [refundJob(name, ledger)], address: temporalAddress() });
  const first = await start();
  await (await first.client.start(name, { orderId: 'done', amount: 1 })).result();
  const run = launch(['run', name, '{"orderId": "open", "amount": 50}'], { env });
  onTestFinished(() => void run.child.kill());
  const [, id] = await run.printed(/countersign approve (\w+)/);
  await first.stop();

  const [answer, audit] = await Promise.all([
    countersign(['approve', id], { env }),
    countersign(['audit', '--job', name], { env }),
    run.printed(/No worker replies/),
  ]);
  expect(answer).toMatchObject({ code: 4, stdout: expect.stringMatching(/^Queued/) });
  expect(answer.stdout).not.toMatch(/approved/i);
  expect(audit).toMatchObject({ code: 4, stderr: expect.stringContaining('not complete') });
  expect(jsonLines(audit.stdout)).toMatchObject([
    { runId: `${name}/open`, unread: expect.any(String) },
    { status: 'completed' },
  ]);

  const second = await start();
  onTestFinished(() => second.stop());
  expect(await run.ended).toMatchObject({ code: 0, stderr: expect.stringContaining('A worker is back.') });
  expect(ledger.map(({ orderId }) => orderId)).toEqual(['done', 'open']);
});
