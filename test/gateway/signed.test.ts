import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../worker/ports.js';
import { temporaryDirectory, testServer } from '../agents/support/servers.js';
import { countersign, launch } from '../cli/command.js';
import { approveInInbox } from '../inbox/visitors.js';
import { markOf, openGateway, textOf } from './gateway.js';

test('with no key, the gateway says so and takes no call', async () => {
  const [{ address, noted }, warn] = [testServer(), vi.fn()];
  const { call } = await openGateway({ upstream: address, trustSignals: false, warn });
  const result = await call('pay', { amount: 1 });
  const advice = expect.stringMatching(/knows no key.*--public-key.*--trust-signals/);
  expect([markOf(result).status, textOf(result), warn.mock.calls, noted('call')]).toEqual([
    'unavailable',
    advice,
    [[advice]],
    [],
  ]);
});

test('beside dev it needs no set-up, and an agent with the command cannot approve its own call', async () => {
  const [{ address: upstream, noted }, data] = [testServer(), temporaryDirectory()];
  const port = String(await freePort(0, 'Temporal'));
  const address = `localhost:${port}`;
  const { call, stop } = await openGateway({ upstream, address, trustSignals: false, waitMs: 100 });
  const dev = launch(['dev', '--port', port, '--ui-port', '0', '--inbox-port', '0', '--data', data, '--json']);
  onTestFinished(async () => {
    await stop();
    dev.child.kill();
    await dev.ended;
  });
  const { links } = JSON.parse((await dev.printed(/^\{.*\}\n/))[0]);
  expect(statSync(join(data, 'temporal', 'inbox.key')).mode & 0o777).toBe(0o600);

  const id = await vi.waitUntil(async () => markOf(await call('pay', { amount: 9 })).id, 60_000);
  const pending = async () => JSON.parse((await countersign(['pending', '--json', '--address', address])).stdout)[0];
  const request = await vi.waitUntil(pending, 60_000);
  const own = await countersign(['approve', request.id, '--json', '--address', address]);
  expect([own.code, own.stdout, noted('call')]).toEqual([1, expect.stringContaining('"unsigned"'), []]);

  expect((await approveInInbox(links[0].url, request.runId)).status).toBe('counted');
  await expect.poll(async () => textOf(await call('countersign_result', { id })), { timeout: 60_000 }).toBe('Paid 9');
  expect(noted('call')).toHaveLength(1);
});
