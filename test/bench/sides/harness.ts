/** Starts servers and sides, and measures sides in turn so that a change in the machine's speed hits them alike. */

import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startServer } from 'countersign/worker';
import { resolveTemporal } from '../../../worker/dev-server/resolve-temporal.js';
import { freePort } from '../../../worker/ports.js';

const scratch = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
const children = [];
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

export const newFolder = () => mkdtempSync(join(scratch, 'data-'));

export const tunedServer = () => startServer({ directory: newFolder(), port: 0, uiPort: false });

/** `temporal server start-dev` with a database file, and nothing else set but `more`. */
export async function stockServer(...more) {
  const port = await freePort(0, 'Temporal');
  const flags = [
    '--headless',
    `--port=${port}`,
    `--db-filename=${join(newFolder(), 'temporal.db')}`,
    '--search-attribute=RefundState=Keyword',
    ...more,
  ];
  const server = spawn(await resolveTemporal(), ['server', 'start-dev', ...flags], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  children.push(server);
  await once(server.stdout, 'data');
  return { address: `127.0.0.1:${port}`, stop: () => server.kill('SIGKILL') };
}

/** `module` is relative to this folder, and exports `open(settings)`, which returns a function that does one run. */
export async function startSide(module, settings) {
  const host = fileURLToPath(new URL('host.mjs', import.meta.url));
  const child = fork(host, [JSON.stringify({ module, ...settings })], { execArgv: [] });
  children.push(child);
  const died = once(child, 'exit').then(() => Promise.reject(new Error(`${module} failed.`)));
  const reply = async () => (await Promise.race([once(child, 'message'), died]))[0];
  await reply();
  const time = (runs, inFlight) => child.send({ runs, inFlight }) && reply();
  return { time, signal: (name) => child.kill(name), stop: () => child.kill('SIGKILL') };
}

export const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

export const rounded = (value) => Number(value.toPrecision(3));

export const withSpread = (values) =>
  `${rounded(median(values))} (${rounded(Math.min(...values))} to ${rounded(Math.max(...values))})`;

/** A server writes its index a moment after a run has ended. */
const SETTLE_MS = 1000;

/**
 * Each side's p50 latency alone and its throughput, for each pass. The order of the sides flips from pass to pass, so
 * sides that are listed together are always measured together.
 */
export async function compare(sides, { passes, alone, loaded, inFlight = 32, warmUp = loaded }) {
  const names = Object.keys(sides);
  const figures = Object.fromEntries(names.map((name) => [name, { latencyMs: [], perSecond: [] }]));
  const turns = Array.from({ length: passes }, (_, pass) => (pass % 2 ? names.toReversed() : names)).flat();
  const time = (name, runs, atOnce) => sleep(SETTLE_MS).then(() => sides[name].time(runs, atOnce));
  console.error(`Warming up, then ${passes} passes…`);
  for (const name of names) await time(name, warmUp, loaded ? inFlight : 1);
  for (const name of loaded ? turns : []) figures[name].perSecond.push((await time(name, loaded, inFlight)).perSecond);
  for (const name of turns) figures[name].latencyMs.push(median((await time(name, alone, 1)).latenciesMs));
  for (const [name, { latencyMs, perSecond }] of Object.entries(figures)) {
    const throughput = loaded ? `runs/s ${withSpread(perSecond)}` : '';
    console.error(`${name.padEnd(28)}ms alone ${withSpread(latencyMs).padEnd(26)}${throughput}`);
  }
  return figures;
}
