import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadPolicy } from '../../worker/gateway/load-modules.js';
import { official, temporaryDirectory, testServer } from '../agents/support/servers.js';
import { approvers, markOf, openGateway, textOf } from './gateway.js';

const people = approvers();

test("the manual's policy frees one folder on the record, refuses a tool, and names who approves the rest", async () => {
  const home = temporaryDirectory();
  const scratch = join(home, 'documents', 'scratch');
  mkdirSync(scratch, { recursive: true });
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const policy = await loadPolicy('examples/gateway/policy.ts');
  const { call, job } = await openGateway({ upstream: official('filesystem', home), policy });
  const [free, outside] = [join(scratch, 'a.txt'), `${scratch}/../b.txt`];

  const { id } = markOf(await call('write_file', { path: free, content: 'A' }));
  expect((await people.client().get(`${job}/${id}`)).action).toMatchObject({ outcome: 'done', approvedBy: [] });
  expect(textOf(await call('read_text_file', { path: free }))).toBe('A');
  writeFileSync(free, 'Changed by hand');
  expect(textOf(await call('read_text_file', { path: free }))).toBe('Changed by hand');

  const moved = await call('move_file', { source: free, destination: outside });
  expect([moved.isError, markOf(moved).status, textOf(moved)]).toEqual([
    true,
    'refused',
    expect.stringContaining('Write a copy instead.'),
  ]);

  const written = call('write_file', { path: outside, content: 'B' });
  expect((await people.answer(job, 'approve')).verdict.reason).toBe('not_an_approver');
  expect(existsSync(outside)).toBe(false);
  await people.answer(job, 'approve', { groups: ['editors'] });
  await written;
  expect(readFileSync(outside, 'utf8')).toBe('B');
});

test('a policy that throws or says nothing refuses, and past its limit people are asked', async () => {
  const { address, noted } = testServer();
  const policy = {
    path: 'policy.ts',
    policy: async ({ tool }) =>
      ({ pay: 'auto', peek: undefined })[tool] ?? (tool === 'env' ? Promise.reject(new Error('Oops.')) : undefined),
    limits: { daily: { max: 10, per: '1 day', only: 'auto', amount: (call) => call.arguments.amount } },
  };
  const { call, job } = await openGateway({ upstream: address, policy });
  expect([textOf(await call('peek')), textOf(await call('env'))]).toEqual([
    expect.stringMatching(/^Refused.*The policy failed.*not undefined/),
    expect.stringMatching(/^Refused.*The policy failed.*Oops/),
  ]);
  expect(textOf(await call('pay', { amount: 7 }))).toBe('Paid 7');
  const over = call('pay', { amount: 4 });
  await people.answer(job, 'reject');
  expect([markOf(await over).status, noted('call').length]).toEqual(['rejected', 1]);
});
