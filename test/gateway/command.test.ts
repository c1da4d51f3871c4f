import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../worker/ports.js';
import { failureOf } from '../agents/support/contexts.js';
import { API_KEY, httpTestServer, isAlive, temporaryDirectory, testServer } from '../agents/support/servers.js';
import { launch } from '../cli/command.js';
import { temporalAddress, uniqueName } from '../support/server.js';
import { approvers, clientOf, MAIN, markOf, textOf } from './gateway.js';

const people = approvers();

function commandFor({ command, args, env }, ...options: string[]) {
  return {
    command: process.execPath,
    args: [
      MAIN,
      'mcp',
      '--trust-signals',
      ...Object.keys(env).flatMap((name) => ['--env', name]),
      ...options,
      '--',
      command,
      ...args,
    ],
    env: { ...env, TEMPORAL_ADDRESS: temporalAddress() },
  };
}

test('an agent hears "pending", repeats its call, and collects the one result after the gateway was killed', async () => {
  const { address, noted } = testServer();
  const name = uniqueName('shop');
  const command = commandFor(address, '--name', name, '--wait', '1');
  const pay = { name: 'pay', arguments: { amount: 9 } };
  const first = await clientOf(command);
  await first.listTools();
  await first.callTool(pay);
  const request = await people.next(name);
  const repeats = [await first.callTool(pay), await first.callTool(pay)];
  const id = request.runId.split('/')[1];
  expect(repeats.map(markOf)).toEqual([1, 2].map(() => ({ id, status: 'pending' })));
  expect(textOf(repeats[0])).toContain(`countersign_result with {"id": "${id}"}`);

  process.kill(first.transport.pid, 'SIGKILL');
  expect((await people.answer(name, 'approve')).verdict.status).toBe('queued');
  expect(noted('call')).toEqual([]);

  const second = await clientOf(command);
  const collect = () => second.callTool({ name: 'countersign_result', arguments: { id } });
  await expect.poll(collect, { timeout: 60_000 }).toMatchObject({ structuredContent: { paid: 9 } });
  expect(noted('call')).toHaveLength(1);
  expect((await people.client().runs({ job: request.job })).items).toHaveLength(1);
});

test('without Temporal, allowed tools work and gated ones fail; the upstream gets only the named variables, and ends with the gateway', async () => {
  const { address, noted } = testServer('--stubborn');
  const nobody = `127.0.0.1:${await freePort(0, 'nothing')}`;
  const agent = await clientOf({
    ...commandFor(address, '--allow', ' env , peek', '--address', nobody),
    stderr: 'ignore',
  });
  const env = JSON.parse(textOf(await agent.callTool({ name: 'env' })));
  expect([env.API_KEY, env.TEMPORAL_ADDRESS]).toEqual([API_KEY, undefined]);
  const gated = await agent.callTool({ name: 'pay', arguments: { amount: 1 } });
  expect([gated.isError, markOf(gated).status, textOf(gated)]).toEqual([
    true,
    'unavailable',
    expect.stringContaining(nobody),
  ]);
  expect(noted('call').map(({ tool }) => tool)).toEqual(['env']);
  await agent.close();
  await expect.poll(() => noted('start').filter(({ pid }) => isAlive(pid)), { timeout: 5000 }).toEqual([]);
});

test('a gateway that never had a worker ends when its client leaves', async () => {
  const { command, args, env } = testServer().address;
  const passed = Object.keys(env).flatMap((name) => ['--env', name]);
  const gateway = launch(['mcp', '--address', temporalAddress(), ...passed, '--', command, ...args], { env });
  onTestFinished(() => void gateway.child.kill('SIGKILL'));
  await gateway.printed(/knows no key/);
  gateway.child.stdin.end();
  expect((await gateway.ended).code).toBe(0);
});

test('a URL takes its token from the environment, and a notifier may print', async () => {
  const { address } = await httpTestServer();
  const directory = temporaryDirectory();
  const [notifiers, told] = [join(directory, 'notify.ts'), join(directory, 'told')];
  writeFileSync(
    notifiers,
    `import { writeFileSync } from 'node:fs';
    export default [({ request }) => { console.log('{}'); writeFileSync(${JSON.stringify(told)}, request.question); }];`,
  );
  const name = uniqueName('remote');
  const agent = await clientOf({
    command: process.execPath,
    args: [
      MAIN,
      'mcp',
      '--trust-signals',
      '--name',
      name,
      '--notify',
      notifiers,
      '--header',
      `Authorization: Bearer \${TOKEN}`,
      address.url,
    ],
    env: { TOKEN: API_KEY, TEMPORAL_ADDRESS: temporalAddress() },
    stderr: 'ignore',
  });
  const faults = [];
  agent.onerror = (error) => faults.push(error);
  const paid = agent.callTool({ name: 'pay', arguments: { amount: 2 } });
  await expect.poll(() => readFileSync(told, 'utf8'), { timeout: 60_000 }).toMatch(/^Call pay on remote/);
  await people.answer(name, 'approve');
  expect(textOf(await paid)).toBe('Paid 2');
  expect(faults).toEqual([]);
});

test('the config in the manual works, from any directory', async () => {
  const directory = temporaryDirectory();
  const config = readFileSync(new URL('../../examples/gateway/desktop-client.json', import.meta.url), 'utf8')
    .replaceAll('/path/to/countersign', dirname(dirname(dirname(MAIN))))
    .replaceAll('/path/to/documents', directory);
  const { command, args } = JSON.parse(config).mcpServers.files;
  const agent = await clientOf({
    command,
    // This server is not that of dev.
    args: args.toSpliced(2, 0, '--trust-signals'),
    cwd: '/',
    env: { TEMPORAL_ADDRESS: temporalAddress() },
    stderr: 'ignore',
  });
  const path = join(directory, 'plan.txt');
  const written = agent.callTool({ name: 'write_file', arguments: { path, content: 'Go' } });
  await people.next('mcp_documents_');
  expect(existsSync(path)).toBe(false);
  await people.answer('mcp_documents_', 'approve');
  await written;
  expect(textOf(await agent.callTool({ name: 'read_text_file', arguments: { path } }))).toBe('Go');
});

test.each([
  [['--', 'no-such-server'], /could not be started/],
  [['--deadline', 'soon', '--', process.execPath, 'SERVER'], /--deadline must be a duration/],
  [['--approver', 'lead@example.com', '--quorum', '2', '--', process.execPath, 'SERVER'], /--quorum must be/],
  [['--requester', ' ', '--', process.execPath, 'SERVER'], /--requester must be a name/],
  [['--policy', 'absent.ts', '--', process.execPath, 'SERVER'], /Cannot load absent.ts/],
  [['ftp://example.com/mcp'], /must start with http/],
])('the command line %j gets one clear error', async (words, message) => {
  const { address } = testServer();
  const args = [MAIN, 'mcp', ...words.map((word) => word.replace('SERVER', address.args[0]))];
  const { stdout, stderr } = await failureOf(
    promisify(execFile)(process.execPath, args, { env: { ...address.env, TEMPORAL_ADDRESS: temporalAddress() } }),
  );
  expect([stdout, stderr.trim().split('\n')]).toEqual(['', [expect.stringMatching(message)]]);
});
