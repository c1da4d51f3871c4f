import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporal } from '@temporalio/proto';
import { connect } from 'countersign/client';
import { startServer } from 'countersign/worker';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../worker/ports.js';
import { failureOf } from '../agents/support/contexts.js';
import { API_KEY, httpTestServer, official, temporaryDirectory, testServer } from '../agents/support/servers.js';
import { approvers, LEAD, markOf, openGateway, textOf } from './gateway.js';

const people = approvers();

test('a file is written only after approval, and never after a rejection', async () => {
  const directory = temporaryDirectory();
  const { agent, call, job } = await openGateway({ upstream: official('filesystem', directory), name: 'Shared files' });
  await agent.listTools();
  const [good, bad] = [join(directory, 'good.txt'), join(directory, 'bad.txt')];

  const written = call('write_file', { path: good, content: 'Hello' });
  const request = await people.next(job);
  expect(request).toMatchObject({
    requester: 'agent',
    question: expect.stringMatching(/^Call write_file on Shared files/),
  });
  expect((await people.client().get(request.runId)).draft).toEqual({
    tool: 'write_file',
    arguments: { path: good, content: 'Hello' },
  });
  expect(existsSync(good)).toBe(false);
  await people.answer(job, 'approve');
  expect(await written).toMatchObject({ structuredContent: { content: expect.stringContaining('good.txt') } });
  expect(readFileSync(good, 'utf8')).toBe('Hello');

  const refused = call('write_file', { path: bad, content: 'Oops' });
  await people.answer(job, 'reject', { note: 'Wrong folder' });
  expect((await refused).isError).toBe(true);
  expect(textOf(await refused)).toMatch(/Rejected by lead@example.com.*Reason: Wrong folder/);

  // Asking again at once troubles nobody.
  const again = await call('write_file', { content: 'Oops', path: bad });
  expect(markOf(again)).toEqual({ ...markOf(await refused), replay: true });
  expect(textOf(again)).toMatch(/^Replay of .*Wrong folder/);
  expect(existsSync(bad)).toBe(false);
});

test('arguments that do not fit, or are too large or too deep, are refused before anyone is asked', async () => {
  const { call, job } = await openGateway({ upstream: testServer().address });
  const deep = JSON.parse(`${'['.repeat(100)}${']'.repeat(100)}`);
  const cases = [
    [{ amount: 'ten' }, /amount must be integer/],
    [{ amount: 1, note: 'x'.repeat(300_000) }, /limit/],
    [{ amount: 1, deep }, /nest/],
  ];
  for (const [values, message] of cases) {
    const result = await call('pay', values);
    expect([result.isError, markOf(result).status, textOf(result)]).toEqual([
      true,
      'invalid',
      expect.stringMatching(message),
    ]);
  }
  expect((await people.client().runs({ job })).items).toEqual([]);
});

test('identical calls racing through two gateways are one request and one execution, then a replay', async () => {
  const { address, noted } = testServer();
  const gateways = await Promise.all([1, 2].map(() => openGateway({ upstream: address })));
  const calls = gateways.flatMap(({ call }) => [1, 2, 3].map(() => call('pay', { amount: 7 })));
  await people.answer(gateways[0].job, 'approve');
  const results = await Promise.all(calls);
  expect(results.map(({ structuredContent }) => structuredContent.paid)).toEqual([7, 7, 7, 7, 7, 7]);
  expect(new Set(results.map((result) => markOf(result).id)).size).toBe(1);

  const replay = await gateways[1].call('pay', { amount: 7 });
  expect(markOf(replay)).toMatchObject({ status: 'completed', replay: true });
  expect(textOf(replay)).toMatch(/^Paid 7\nReplay of an identical call.* approved by lead@example.com\.$/);
  expect(noted('call')).toHaveLength(1);
});

test('after the replay window a call needs a new approval, and the approver sees what became of the last', async () => {
  const { address, noted } = testServer();
  const { call, job } = await openGateway({ upstream: address });
  const questions = [];
  const now = Date.now;
  const clock = vi.spyOn(Date, 'now');
  onTestFinished(() => clock.mockRestore());
  for (const answer of ['approve', 'reject', 'approve']) {
    // Only while the call is looked up, since the worker shares this clock.
    clock.mockImplementation(() => now() + 600_000);
    const result = call('pay', { amount: 7 });
    await people.next(job);
    clock.mockImplementation(now);
    questions.push((await people.answer(job, answer, { note: 'Paid already' })).question);
    expect(markOf(await result).replay).toBe(false);
  }
  expect(questions).toEqual([
    'Call pay on test-shop with {"amount":7}?',
    expect.stringMatching(/^Repeat: Call pay .* ended at .* Done, approved by lead@example.com/),
    expect.stringMatching(/^Repeat: Call pay .* Rejected by lead@example.com.*Paid already/),
  ]);
  expect(noted('call')).toHaveLength(2);
});

test('writing A, then B, then A leaves A, while a rejected write stays rejected and a pending one is joined', async () => {
  const directory = temporaryDirectory();
  const upstream = official('filesystem', directory);
  const [one, other] = await Promise.all([1, 2].map(() => openGateway({ upstream, allow: ['read_*'] })));
  const path = join(directory, 'note.txt');
  const write = (content, { call } = one) => call('write_file', { path, content });
  async function decided(answer, content, gateway = one) {
    const result = write(content, gateway);
    const { question } = await people.answer(one.job, answer);
    expect(markOf(await result).replay).toBe(false);
    return question;
  }

  await decided('reject', 'No');
  await decided('approve', 'A');
  await one.call('read_text_file', { path });
  expect(markOf(await write('A')).replay).toBe(true);
  await decided('approve', 'B', other);
  expect(await decided('approve', 'A')).toMatch(/^Repeat: /);
  expect(readFileSync(path, 'utf8')).toBe('A');
  expect(markOf(await write('No'))).toMatchObject({ status: 'rejected', replay: true });

  const first = write('B', other);
  await people.next(one.job);
  expect(markOf(await write('A')).replay).toBe(true);
  await people.answer(one.job, 'approve');
  expect(markOf(await write('B')).id).toBe(markOf(await first).id);
  expect(readFileSync(path, 'utf8')).toBe('B');
});

test('an allowed tool that changes things ends a replay too, also across a restart', async () => {
  const directory = temporaryDirectory();
  const options = { upstream: official('filesystem', directory), allow: ['edit_file'] };
  const path = join(directory, 'note.txt');
  const edit = ({ call }) => call('edit_file', { path, edits: [{ oldText: 'A', newText: 'B' }] });
  async function write({ call, job }) {
    const result = call('write_file', { path, content: 'A' });
    await people.answer(job, 'approve');
    expect([markOf(await result).replay, readFileSync(path, 'utf8')]).toEqual([false, 'A']);
  }
  const first = await openGateway(options);
  await write(first);
  await edit(first);
  await write(first);
  await edit(first);
  await first.stop();
  await write(await openGateway(options));
});

test('a pending call is joined even where the identical one before it is gone, as after retention', async () => {
  const elsewhere = await openGateway({ upstream: testServer().address, waitMs: 100 });
  const id = await vi.waitUntil(async () => markOf(await elsewhere.call('peek')).id, 60_000);
  const key = id.replace(/1$/, '2');

  const { call, job } = await openGateway({ upstream: testServer().address });
  await vi.waitFor(() => people.client().start(job, { tool: 'peek', arguments: {} }, { key }), 60_000);
  await people.answer(job, 'approve');
  expect(markOf(await call('peek'))).toMatchObject({ id: key, status: 'completed' });
});

test('a call waits for the whole of its deadline, and does not run after it', async () => {
  const patient = await openGateway({ upstream: testServer().address, deadlineMs: 30 * 86_400_000, waitMs: 100 });
  await patient.call('peek');
  const { openedAt, expiresAt } = await people.next(patient.job);
  expect(Date.parse(expiresAt) - Date.parse(openedAt)).toBe(30 * 86_400_000);

  const { address, noted } = testServer();
  const hasty = await openGateway({ upstream: address, deadlineMs: 1000 });
  expect(textOf(await hasty.call('peek'))).toMatch(/^Expired: nobody decided in time, and nothing was done/);
  expect(noted('call')).toEqual([]);
});

test('a gateway that starts before Temporal connects by itself, and says so when Temporal goes away', async () => {
  const port = await freePort(0, 'Temporal');
  const [address, warn] = [`127.0.0.1:${port}`, vi.fn()];
  const { call, job } = await openGateway({ upstream: testServer().address, address, warn });
  await expect.poll(() => warn.mock.calls, { timeout: 60_000 }).toEqual([[expect.stringContaining(address)]]);

  const server = await startServer({ directory: temporaryDirectory(), port, uiPort: false });
  try {
    const client = await connect({ address });
    // Starting by name takes a worker, and no call has prompted the gateway to start one.
    const start = () => client.start(job, { tool: 'peek', arguments: {} });
    await vi.waitFor(start, { timeout: 60_000, interval: 500 }).finally(() => client.close());
  } finally {
    await server.stop();
  }
  expect(textOf(await call('peek'))).toMatch(/cannot be had at the moment.*Temporal stopped answering/);
});

test('gateways to servers that differ only in their credentials share nothing', async () => {
  const { address, noted } = testServer();
  const staging = await openGateway({ upstream: address });
  const production = await openGateway({
    upstream: { ...address, env: { ...address.env, API_KEY: 'sk-live-000000' } },
  });
  expect(production.job).not.toBe(staging.job);
  const paid = staging.call('pay', { amount: 1 });
  await people.answer(staging.job, 'approve');
  const { id } = markOf(await paid);
  for (const other of [id, `../${staging.job}/${id}`]) {
    expect(textOf(await production.call('countersign_result', { id: other }))).toMatch(/no call with that id/);
  }
  expect(textOf(await staging.call('countersign_result', { id }))).toBe('Paid 1');
  expect(noted('call')).toHaveLength(1);
});

test('only the named approvers count, never the requester, and nobody can edit the call', async () => {
  const notify = [vi.fn()];
  const { call, job } = await openGateway({ upstream: testServer().address, approvers: [LEAD, 'agent'], notify });
  const paid = call('pay', { amount: 1 });
  const refusal = async (answer, more) => (await people.answer(job, answer, more)).verdict.reason;
  expect(await refusal('approve', { by: 'intern@example.com' })).toBe('not_an_approver');
  expect(await refusal('approve', { by: 'agent' })).toBe('own_request');
  expect(await refusal('edit', { draft: { tool: 'crash', arguments: {} } })).toBe('not_allowed');
  await expect.poll(() => notify[0].mock.calls[0]?.[0].draft).toMatchObject({ tool: 'pay' });
  await people.answer(job, 'approve');
  expect(textOf(await paid)).toBe('Paid 1');
});

test("the upstream's errors reach the agent as they are, and its secrets never reach Temporal", async () => {
  const stdio = testServer('--token=hunter22-token');
  const http = await httpTestServer();
  const secrets = [API_KEY, 'hunter22'];
  for (const upstream of [stdio.address, { ...http.address, url: `${http.address.url}?key=hunter22-query` }]) {
    const { call, job } = await openGateway({ upstream });
    const runs = [];
    const approved = async (tool) => {
      const result = call(tool).catch((error) => error);
      runs.push((await people.answer(job, 'approve')).runId);
      return result;
    };
    expect(await approved('fail')).toMatchObject({ isError: true, content: [{ text: `Declined for key ${API_KEY}` }] });
    expect(await approved('refuse')).toMatchObject({ code: -32050, message: 'Out of stock', data: { sku: 'A-1' } });
    expect((await failureOf(call('refuse'))).message).toMatch(/^Out of stock \(Replay/);
    expect(textOf(await approved('env'))).toContain(API_KEY);
    expect(markOf(await approved('crash')).status).toBe('action_unknown');

    for (const runId of runs) {
      const history = await people.client().temporal.workflow.getHandle(runId).fetchHistory();
      const stored = Buffer.from(temporal.api.history.v1.History.encode(history).finish()).toString();
      expect(stored).toContain('test-shop');
      for (const secret of secrets) expect(stored).not.toContain(secret);
    }
  }
});

test('a call whose outcome is unknown is not run again, and a person settles it', async () => {
  const { address, noted } = testServer();
  const { call, job } = await openGateway({ upstream: address });
  const crashed = call('crash');
  await people.answer(job, 'approve');
  expect(textOf(await crashed)).toMatch(/may or may not have taken effect/);
  const { id } = markOf(await crashed);
  expect(markOf(await call('crash'))).toEqual({ id, status: 'action_unknown' });
  const { kind, runId } = await people.answer(job, 'done');
  expect(kind).toBe('outcome');
  await vi.waitUntil(async () => (await people.client().get(runId)).endedAt, 30_000);
  expect(textOf(await call('countersign_result', { id }))).toMatch(/^Done.* Its result was lost/);
  expect(noted('call')).toHaveLength(1);
});

test('an approved call that cannot reach the upstream says that it did not run', async () => {
  const { address, stop } = await httpTestServer();
  const { call, job } = await openGateway({ upstream: address });
  const paid = call('pay', { amount: 1 });
  await people.next(job);
  await stop();
  await people.answer(job, 'approve');
  expect(markOf(await paid).status).toBe('action_failed');
  expect(textOf(await paid)).toMatch(/the action did not take effect/);
});

test('a result too large for the record reaches the agent whole, and after a restart says that it was cut', async () => {
  const { address, noted } = testServer();
  const first = await openGateway({ upstream: address });
  const big = first.call('big', { bytes: 3_000_000 });
  await people.answer(first.job, 'approve');
  expect(textOf(await big)).toHaveLength(3_000_000);
  await first.stop();
  const later = await (await openGateway({ upstream: address })).call('countersign_result', {
    id: markOf(await big).id,
  });
  expect(textOf(later)).toMatch(/^The call ran, but its result was too large to keep.*\nx{1000}/);
  expect(noted('call')).toHaveLength(1);
});
