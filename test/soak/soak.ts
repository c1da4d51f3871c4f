/** `npm run soak`: runs jobs while killing their worker and their server, then counts what the bank saw. */

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connect } from 'countersign/client';
import { startServer } from 'countersign/worker';
import { randomLcg } from 'd3-random';
import { startBank } from './bank.js';
import { HABITS, seeRunThrough } from './people.js';
import { judgeSoak } from './verdict.js';
import { startWorkerProcess } from './worker-process.js';

const flag = { type: 'boolean' };
const options = { json: flag, short: flag, 'break-key': flag, seed: { type: 'string', default: '1' } };
const { values: flags } = parseArgs({ options });
const size = flags.short
  ? { runs: 80, workerKills: 4, serverKills: 1 }
  : { runs: 1000, workerKills: 32, serverKills: 6 };
const IN_FLIGHT = flags.short ? 20 : 48;
/** A run is stuck once no run at all has ended for this long. */
const STUCK_AFTER_MS = 120_000;

const random = randomLcg(Number(flags.seed));
const directory = await mkdtemp(join(tmpdir(), 'countersign-soak-'));
// A server that is not ours is never killed.
const foreignAddress = process.env.COUNTERSIGN_TEST_ADDRESS;
let server = foreignAddress ? undefined : await startServer({ directory, port: 0, uiPort: false });
const address = foreignAddress ?? server.address;

let atPayment;
const bank = await startBank(async () => {
  atPayment?.();
  await sleep(100);
});
const suffix = `_${Date.now().toString(36)}`;
const settings = { address, bankUrl: bank.url, suffix, breakKey: flags['break-key'] };
let worker = await startWorkerProcess(settings);
const client = await connect({ address });

const plans = Array.from({ length: size.runs }, (_, index) => ({
  job: (random() < 0.5 ? 'guarded' : 'unguarded') + suffix,
  input: { orderId: `O-${index}`, amount: 1 + Math.floor(random() * 900), quorum: random() < 0.3 ? 2 : 1 },
  habit: [...Object.keys(HABITS), 'approve', 'approve', 'repeat'][Math.floor(random() * 8)],
}));
const diaries = [];
const kills = { workerKills: 0, serverKills: 0 };
let lastEndAt = Date.now();
const isOver = () => Date.now() - lastEndAt > STUCK_AFTER_MS;

const KILL = {
  async workerKills() {
    await worker.kill();
    worker = await startWorkerProcess(settings);
  },
  async serverKills() {
    process.kill(server.pid, 'SIGKILL');
    await server.exited;
    server = await startServer({ directory, port: Number(address.split(':')[1]), uiPort: false });
  },
};

/** Kills are spread over the first four fifths of the runs, and each waits for a payment that is not yet reported. */
async function wreak() {
  const spread = (what) =>
    Array.from({ length: size[what] }, (_, i) => [(0.8 * size.runs * (i + random())) / size[what], what]);
  const schedule = [...spread('workerKills'), ...(server ? spread('serverKills') : [])].sort(([a], [b]) => a - b);
  for (const [after, what] of schedule) {
    while (diaries.length < after) await sleep(50);
    await Promise.race([new Promise((resolve) => (atPayment = resolve)), sleep(3000)]);
    await KILL[what]();
    kills[what]++;
    console.error(
      `${diaries.length} of ${size.runs} runs over; ${kills.workerKills} worker and ${kills.serverKills} server kills`,
    );
  }
}

const waiting = plans.values();
async function work() {
  for (const plan of waiting) {
    const diary = await seeRunThrough({ client, bank, isOver }, plan);
    diaries.push(diary);
    if (diary.record) lastEndAt = Date.now();
  }
}

try {
  await Promise.all([wreak(), ...Array.from({ length: IN_FLIGHT }, work)]);
} finally {
  await worker.kill();
  await Promise.all([client.close(), bank.stop(), server?.stop()]);
  await rm(directory, { recursive: true });
}

const faults = judgeSoak(diaries, bank);
const count = (test) => diaries.filter(({ record }) => record && test(record)).length;
const result = { runs: diaries.length, completed: count(({ status }) => status === 'completed'), ...kills, ...faults };
console.error(
  `${count(({ status }) => status === 'rejected')} rejected; ${count(({ action }) => action?.settledBy)} outcomes were unknown and settled; ` +
    `${bank.calls.length - bank.payments.length} payments were sent again with their key.`,
);
console.log(flags.json ? JSON.stringify(result) : result);
process.exitCode = Object.values(faults).some(Boolean) || result.completed <= result.runs / 2 ? 1 : 0;
