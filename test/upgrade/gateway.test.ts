/** The last release's gateway was a job with a step that drafted the call, and its runs recorded that. */

import { join } from 'node:path';
import { connect } from 'countersign/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryDirectory, testServer } from '../agents/support/servers.js';
import { launch } from '../cli/command.js';
import { clientOf, MAIN, markOf, textOf } from '../gateway/gateway.js';
import { approveInInbox } from '../inbox/visitors.js';
import { buildRelease } from './release.js';

const PATIENTLY = { timeout: 120_000, interval: 500 };

test('a call that the last release left pending is joined, needs a signed answer, and runs once', async () => {
  const { address: upstream, noted } = testServer();
  const ports = ['--port', '0', '--ui-port', '0', '--inbox-port', '0'];
  const dev = launch(['dev', ...ports, '--data', temporaryDirectory(), '--json']);
  onTestFinished(() => Promise.resolve(dev.child.kill()).then(() => dev.ended));
  const { address, links } = JSON.parse((await dev.printed(/^\{.*\}\n/))[0]);
  const client = await connect({ address });
  onTestFinished(client.close);
  const gateway = (main) =>
    clientOf({
      command: process.execPath,
      args: [
        main,
        'mcp',
        '--address',
        address,
        '--wait',
        '1',
        '--env',
        'LEDGER',
        '--',
        upstream.command,
        ...upstream.args,
      ],
      env: upstream.env,
    });
  const pay = { name: 'pay', arguments: { amount: 9 } };

  const old = await gateway(join(buildRelease(), 'dist', 'worker', 'main.js'));
  await old.callTool(pay);
  const { runId, id: requestId } = await vi.waitUntil(async () => (await client.pending()).items[0], PATIENTLY);
  await old.close();

  const today = await gateway(MAIN);
  const id = await vi.waitUntil(async () => markOf(await today.callTool(pay)).id, PATIENTLY);
  const { rounds } = await vi.waitFor(() => client.get(runId), PATIENTLY);
  expect([runId.split('/')[1], rounds[0].plan]).toEqual([id, ['state_call']]);
  expect(await client.answer({ runId, requestId, answer: 'yes', by: 'lead' })).toMatchObject({ reason: 'unsigned' });
  expect((await approveInInbox(links[0].url, runId)).status).toBe('counted');
  const collect = async () => textOf(await today.callTool({ name: 'countersign_result', arguments: { id } }));
  await expect.poll(collect, PATIENTLY).toBe('Paid 9');
  expect([noted('call').length, (await client.runs()).items.length]).toEqual([1, 1]);
}, 600_000);
