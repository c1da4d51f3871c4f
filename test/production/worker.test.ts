import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../client/index.js';
import { startServer } from '../../worker/dev-server/start-server.js';
import { countersign, jsonLines } from '../cli/command.js';
import { temporalAddress, uniqueName } from '../support/server.js';
import { JOB_FILE, PATIENTLY, scratchFolder, workerCommand } from './support.js';

const SECRET = 'sk-live-0123456789';
const client = await connect({ address: temporalAddress() });
afterAll(() => client.close());

const settings = () => ({ TEMPORAL_ADDRESS: temporalAddress(), JOB_NAME: uniqueName('payout'), SHOP_API_KEY: SECRET });

async function startAndWait(job: string, input: object) {
  const run = await client.start(job, input);
  for await (const { requests } of client.watch(run.runId)) {
    if (requests.length === 0) continue;
    const approve = () => client.answer({ runId: run.runId, requestId: requests[0].id, answer: 'yes', by: 'lead' });
    return { ...run, approve };
  }
}

async function get(url: string) {
  const response = await fetch(url);
  return `${response.status} ${(await response.text()).trim()}`;
}

/** The sum of the samples that have these labels, or undefined if there are none. */
async function scrape(url: string) {
  const lines = (await (await fetch(url)).text()).split('\n');
  return (name: string, ...labels: string[]) => {
    const samples = lines.filter((line) => line.startsWith(`${name}{`) && labels.every((one) => line.includes(one)));
    return samples.length > 0 ? samples.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0) : undefined;
  };
}

test('metrics count requests and attempts, and a restart keeps the gauge and counts nothing again', async () => {
  const env = settings();
  const first = await workerCommand(env, '--metrics-port=0');
  const paid = await startAndWait(env.JOB_NAME, { amount: 1 });
  const waiting = await startAndWait(env.JOB_NAME, { amount: 2 });
  await startAndWait(env.JOB_NAME, { amount: 900 });
  await paid.approve();
  await paid.result();
  const before = await scrape(first.metrics);
  expect(before('countersign_requests_opened_total', 'kind="confirmation"', env.JOB_NAME)).toBe(2);
  expect(before('countersign_requests_opened_total', 'kind="case"')).toBe(1);
  expect(before('countersign_time_to_decision_seconds_bucket', 'result="approve"', 'le="604800"')).toBe(1);
  expect(before('countersign_attempts_total', 'task="write_draft"', 'agent="rules"', 'result="success"')).toBe(3);
  expect(before('countersign_attempts_total', 'agent="broken"', 'result="error"')).toBeGreaterThan(0);
  expect(before('countersign_attempt_duration_seconds_count', 'agent="rules"')).toBe(3);

  first.child.kill('SIGTERM');
  const { code, stdout, stderr } = await first.ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'paying\n' });
  expect(jsonLines(stderr).at(-1)).toMatchObject({ level: 'info', msg: 'Stopped' });
  expect(stderr).toContain('The pager refused [hidden]');
  expect(stderr).not.toContain(SECRET);

  const second = await workerCommand(env, '--metrics-port=0', '--host=localhost');
  await vi.waitFor(async () => {
    const now = await scrape(second.metrics);
    const kinds = ['confirmation', 'case', 'outcome'];
    expect(kinds.map((kind) => now('countersign_requests_waiting', `kind="${kind}"`))).toEqual([1, 1, 0]);
  }, PATIENTLY);
  await waiting.approve();
  await waiting.result();
  const after = await scrape(second.metrics);
  expect(after('countersign_time_to_decision_seconds_count')).toBe(1);
  expect(after('countersign_requests_opened_total')).toBeUndefined();
});

test('a stop waits for the action under way, and is not ready meanwhile', async () => {
  const env = settings();
  const worker = await workerCommand(env, '--health-port=0');
  expect(await get(`${worker.health}/readyz`)).toBe('200 ready');
  const run = await startAndWait(env.JOB_NAME, { amount: 1, slow: true });
  await run.approve();
  await worker.printed(/paying/);

  worker.child.kill('SIGTERM');
  await worker.printed(/Stopping/);
  expect(await get(`${worker.health}/readyz`)).toBe('503 stopping');
  expect(await get(`${worker.health}/healthz`)).toBe('200 alive');
  worker.child.stdin.end();
  expect((await worker.ended).code).toBe(0);

  const next = await workerCommand(env);
  expect(await run.result()).toMatchObject({ status: 'completed', action: { result: 'paid' } });
  next.child.kill('SIGINT');
  expect(await next.ended).toMatchObject({ code: 0, stdout: '' });
});

test('a worker is not ready while Temporal is away, and goes on when it is back', async () => {
  const directory = await scratchFolder();
  const server = await startServer({ directory, port: 0, uiPort: false });
  onTestFinished(() => server.stop());
  const env = { ...settings(), TEMPORAL_ADDRESS: server.address };
  const worker = await workerCommand(env, '--health-port=0');
  await server.stop();
  expect(await get(`${worker.health}/readyz`)).toBe('503 Temporal does not answer');
  expect(await get(`${worker.health}/healthz`)).toBe('200 alive');

  const again = await startServer({ directory, port: Number(server.address.split(':')[1]), uiPort: false });
  onTestFinished(() => again.stop());
  await vi.waitFor(async () => expect(await get(`${worker.health}/readyz`)).toBe('200 ready'), PATIENTLY);
  await again.stop();
  worker.child.kill('SIGTERM');
  expect((await worker.ended).code).toBe(0);
});

test('each mistake ends the command with one error that names it', async () => {
  const taken = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => void taken.close());
  await once(taken, 'listening');
  const { port } = taken.address();
  const mistakes = [
    [[JOB_FILE, 'absent.ts'], 2, 'There is no job file at absent.ts'],
    [[JOB_FILE, '--slots=0'], 2, 'from 1 to 10000'],
    [[JOB_FILE, `--health-port=${port}`], 3, `Port ${port}, for health checks, is in use`],
    [[JOB_FILE, `--metrics-port=${port}`], 3, `Port ${port}, for metrics, is in use`],
    [[JOB_FILE, `--address=127.0.0.1:${port}`, '--health-port=0'], 3, `Temporal does not answer at 127.0.0.1:${port}`],
    [[JOB_FILE, '--namespace=absent'], 3, 'no namespace "absent"'],
  ] as const;
  for (const [args, code, text] of mistakes) {
    const ended = await countersign(['worker', ...args], { env: settings() });
    expect(ended).toMatchObject({ code, stderr: expect.stringContaining(text) });
    expect(ended.stderr.match(/^error: /gm)).toHaveLength(1);
  }
});
