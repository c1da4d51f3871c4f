import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../worker/ports.js';
import { countersign, launch } from './command.js';

const JOB_FILE = fileURLToPath(new URL('refund-job.ts', import.meta.url));
const ANY_PORTS = ['--port', '0', '--ui-port', '0', '--inbox-port', '0'];
const cwd = mkdtempSync(join(tmpdir(), 'countersign dev '));
afterAll(() => rmSync(cwd, { recursive: true }));

function dev(...args: string[]) {
  const running = launch(['dev', ...ANY_PORTS, ...args], {
    cwd,
    env: {
      TEMPORAL_API_KEY: 'meant-for-another-server',
      COUNTERSIGN_PUBLIC_KEYS: 'of-production.pub',
      COUNTERSIGN_SIGNING_KEY: 'of-production.key',
    },
  });
  onTestFinished(async () => {
    running.child.kill();
    await running.ended;
  });
  return running;
}

test('serves a job file, stops cleanly on Ctrl-C, and has the run and the sign-in again at the next start', async () => {
  const first = dev(JOB_FILE);
  const [, address] = await first.printed(/countersign run refund .* --address (\S+)\n/);
  const run = await countersign(['run', 'refund', '{"orderId": "O-17", "amount": 5}', '--address', address]);
  expect(run.code).toBe(0);
  const [link] = /http:\S+\/workflows\/refund%2FO-17/.exec(run.stdout);
  expect((await fetch(link)).status).toBe(200);
  const [signIn] = await first.printed(/\/auth\/link\S+/);
  const [, api, printed] = await first.printed(/token, for (\S+) .*\n +(\S+)\n/);
  const made = await countersign(['token', 'bot', '--job', 'refund', '--address', address], { cwd });
  const listWith = (token, at = api) => fetch(`${at}/jobs`, { headers: { authorization: `Bearer ${token.trim()}` } });
  for (const token of [printed, made.stdout])
    expect((await (await listWith(token)).json()).jobs[0].name).toBe('refund');
  expect((await countersign(['token', '--revoke', made.stdout, '--address', address])).stdout).toContain('bot: refund');
  first.child.kill('SIGINT');
  expect((await first.ended).code).toBe(0);
  await freePort(Number(address.split(':')[1]), 'the server that stopped');

  const [line] = await dev('--json').printed(/^\{.*\}\n/);
  const places = JSON.parse(line);
  expect(places.jobs).toEqual([]);
  expect(await (await listWith(made.stdout, `${places.inbox}/v1`)).text()).toContain('revoked');
  const { stdout: standing } = await countersign(['token', '--list', '--json', '--address', places.address]);
  expect(JSON.parse(standing)).toMatchObject({ agent: 'dev-agent', jobs: ['refund'] });
  const { stdout } = await countersign(['show', 'refund/O-17', '--address', places.address]);
  expect(stdout).toMatch(/Status +completed/);
  expect(stdout).toContain(places.webUi);
  expect((await fetch(places.inbox + signIn, { redirect: 'manual' })).status).toBe(303);
  expect((await fetch(`${places.inbox}/auth/link?token=other`, { redirect: 'manual' })).status).toBe(401);
});

test('a bad job file is reported before anything starts', async () => {
  writeFileSync(join(cwd, 'broken.ts'), 'export const refund = {');
  expect(await dev('broken.ts', '--data', 'untouched').ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('broken.ts'),
  });
  expect(existsSync(join(cwd, 'untouched'))).toBe(false);
});

test.each(['utf8', 'utf16le'] as const)('a job file sees .env, saved as %s, but the shell wins', async (encoding) => {
  const lines = ['\ufeffFIRST=1', 'export SECOND="two #2" # a note', 'TEMPORAL_API_KEY=other', ''];
  writeFileSync(join(cwd, '.env'), lines.join('\r\n'), encoding);
  onTestFinished(() => rmSync(join(cwd, '.env')));
  writeFileSync(
    join(cwd, 'tells.ts'),
    `const e = process.env; console.log([e.FIRST, e.SECOND, e.TEMPORAL_API_KEY].join('|'));`,
  );
  expect((await dev('tells.ts').ended).stdout).toBe('1|two #2|meant-for-another-server\n');
});

test('a port in use is named', async () => {
  const taken = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void taken.close());
  await once(taken, 'listening');
  const { port } = taken.address();
  expect(await dev('--ui-port', String(port)).ended).toMatchObject({
    code: 3,
    stderr: expect.stringContaining(`Port ${port}`),
  });
});

test('says so, and does not hang, when its server dies', async () => {
  const running = dev(JOB_FILE, '--data', 'dying');
  await running.printed(/is ready/);
  const claim = readdirSync(join(cwd, 'dying')).find((file) => file.endsWith('.claim'));
  process.kill(JSON.parse(readFileSync(join(cwd, 'dying', claim), 'utf8')).pid, 'SIGKILL');
  expect(await running.ended).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("Temporal's server ended (SIGKILL)"),
  });
});
