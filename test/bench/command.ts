/**
 * Times the built command: `npm run bench:command -- [small] [bulk] [start] [--scale 1000] [--passes 9] [--json]`.
 * Sides alternate within one run, and every output is checked before its time counts.
 */
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { connect } from 'countersign/client';
import { installRuntime, startServer, startWorker } from 'countersign/worker';
import { launch, MAIN } from '../cli/command.js';
import { refundJob } from '../cli/refund-job.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: 'string', default: '1000' },
    passes: { type: 'string', default: '9' },
    json: { type: 'boolean' },
  },
});
const [scale, passes] = [Number(values.scale), Number(values.passes)];
const BARE = fileURLToPath(new URL('command-bare.mjs', import.meta.url));
const BARE_WORKER = fileURLToPath(new URL('command-bare-worker.mjs', import.meta.url));
const JOB_FILE = fileURLToPath(new URL('../cli/refund-job.ts', import.meta.url));
const WAITING = 50;

const folder = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
const figures: Record<string, number> = {};
const median = (times: number[]): number => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];
const spread = (times: number[]): string =>
  `${median(times).toFixed(0)} ms (${Math.min(...times).toFixed(0)}-${Math.max(...times).toFixed(0)})`;

function report(key: string, value: number, text: string): void {
  figures[key] = Number(value.toFixed(2));
  console.error(`${key.padEnd(18)}${value.toFixed(2).padStart(9)}  ${text}`);
}

/** How long a script takes, in milliseconds. It must print `lines` lines that match. */
async function time(script: string, args: string[], pattern: RegExp, lines = 1): Promise<number> {
  const began = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, [script, ...args], { maxBuffer: 2 ** 30 });
  const elapsed = performance.now() - began;
  assert.equal(
    stdout.split('\n').filter((line) => pattern.test(line)).length,
    lines,
    `${args[0]} printed ${stdout.slice(0, 500)}`,
  );
  return elapsed;
}

/** The first pass only warms up. */
async function alternate(first: () => Promise<number>, second: () => Promise<number>): Promise<number[][]> {
  const times: number[][] = [[], []];
  for (let pass = 0; pass <= passes; pass++) {
    for (const side of pass % 2 ? [0, 1] : [1, 0]) times[side].push(await [first, second][side]());
  }
  return times.map((side) => side.slice(1));
}

async function until(condition: () => Promise<boolean>): Promise<void> {
  for (const limit = Date.now() + 3_600_000; !(await condition()); await sleep(250))
    assert(Date.now() < limit, 'Gave up waiting.');
}

/** Each measurement gets a new database, so that one size does not pay for the rows of another. */
async function withServer<Result>(work: (address: string) => Promise<Result>): Promise<Result> {
  const server = await startServer({ directory: mkdtempSync(join(folder, 'data-')), port: 0, uiPort: false });
  process.env.TEMPORAL_ADDRESS = server.address;
  return work(server.address).finally(server.stop);
}

const small = () =>
  withServer(async () => {
    const { client, stop } = await startWorker({ jobs: [refundJob('refund')] });
    const total = WAITING + 2 * (passes + 1);
    await Promise.all(
      Array.from({ length: total }, (_, i) => client.start('refund', { orderId: `O-${i}`, amount: 50 })),
    );
    const waiting = async () => (await client.pending({ pageSize: 1000 })).items;
    await until(async () => (await waiting()).length === total);
    const ids = (await waiting()).map(({ id }) => id);
    const sides = {
      help: (script) => time(script, ['--help'], /^Usage/),
      pending: (script) => time(script, ['pending'], /Refund 50\?/, total),
      approve: (script) => time(script, ['approve', ids.pop()], /^Counted: approved/),
    };
    for (const [name, side] of Object.entries(sides)) {
      const [ours, bare] = await alternate(
        () => side(MAIN),
        () => side(BARE),
      );
      report(`${name}Ratio`, median(ours) / median(bare), `at most 1.5: ${spread(ours)} against ${spread(bare)} bare`);
    }
    await stop();
  });

const bulkOf = (size: number) =>
  withServer(async () => {
    const file = join(folder, `${size}.jsonl`);
    writeFileSync(file, Array.from({ length: size }, (_, i) => `{"orderId":"O-${i}","amount":5}\n`).join(''));
    const ledger = [];
    const worker = await startWorker({ jobs: [refundJob('refund', ledger)] });
    const run = await time(MAIN, ['run', 'refund', file], / completed/, size);
    assert.equal(ledger.length, size);
    const query = `CountersignJob = 'refund' AND ExecutionStatus = 'Completed'`;
    await until(async () => (await worker.client.temporal.workflow.count(query)).count >= size);
    await worker.stop();
    const audit = await time(MAIN, ['audit'], /"status":"completed"/, size);
    return { run, audit, auditCsv: await time(MAIN, ['audit', '--format', 'csv'], /"run_ended"/, size) };
  });

async function bulk(): Promise<void> {
  const [few, many] = [await bulkOf(scale), await bulkOf(10 * scale)];
  for (const name of Object.keys(few)) {
    report(
      `${name}Growth`,
      many[name] / few[name],
      `at most 12: ${few[name].toFixed(0)} ms for ${scale}, ${many[name].toFixed(0)} ms for ${10 * scale}`,
    );
  }
}

let runs = 0;

/** From the command's start until a first run has ended. The client knows the job, so it waits for nothing but the worker. */
async function firstRun(args: string[], address?: string): Promise<number> {
  const began = performance.now();
  const running = launch(args, { cwd: folder });
  try {
    const client = await connect({ address: address ?? (await running.printed(/"address":"(.*?)"/))[1] });
    const { status } = await (await client.start(refundJob('refund'), { orderId: `S-${runs++}`, amount: 5 })).result();
    const elapsed = performance.now() - began;
    await client.close();
    assert.equal(status, 'completed');
    return elapsed;
  } finally {
    running.child.kill('SIGINT');
    await running.ended;
  }
}

/** The same for a worker as Temporal's samples write it, on a workflow of one activity. */
async function firstBareRun(address: string): Promise<number> {
  const began = performance.now();
  const worker = spawn(process.execPath, [BARE_WORKER], { stdio: 'ignore' });
  const ended = once(worker, 'exit');
  try {
    const { temporal, close } = await connect({ address });
    const options = { taskQueue: 'bare', workflowId: `bare-${runs++}`, workflowExecutionTimeout: '2 minutes' } as const;
    assert.equal(await temporal.workflow.execute('pay', options), 'paid');
    const elapsed = performance.now() - began;
    await close();
    return elapsed;
  } finally {
    worker.kill('SIGKILL');
    await ended;
  }
}

async function start(): Promise<void> {
  const [worker, bare] = await alternate(
    () => withServer((address) => firstRun(['worker', JOB_FILE, '--address', address], address)),
    () => withServer(firstBareRun),
  );
  const dev = (data: string) =>
    firstRun(['dev', JOB_FILE, '--port', '0', '--ui-port', '0', '--inbox-port', '0', '--json', '--data', data]);
  const [devFresh, devKept] = await alternate(
    () => dev(`fresh-${runs}`),
    () => dev('kept'),
  );
  for (const [name, times] of Object.entries({ worker, devKept, devFresh })) {
    report(`${name}Ratio`, median(times) / median(bare), `${spread(times)} against ${spread(bare)} for a bare worker`);
  }
}

const parts = { small, bulk, start };
try {
  assert(scale >= 1 && passes >= 1, '--scale and --passes take a number above 0.');
  assert(
    positionals.every((name) => name in parts),
    `The parts are ${Object.keys(parts).join(', ')}.`,
  );
  installRuntime({ level: 'error' });
  for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await parts[name]();
  if (values.json) console.log(JSON.stringify(figures));
} finally {
  rmSync(folder, { recursive: true });
}
