// What an `mcp` agent and the gateway add to a call. The tool does no work, so nothing hides their cost.
import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Command } from 'commander';
import { mcp } from 'countersign/mcp';
import { z } from 'zod';
import { wholeNumber } from '../../dist/worker/cli/options.js';
import { startServer } from '../../dist/worker/dev-server/start-server.js';

const TARGETS = { agent: 1.2, gateway: 2.5 };
const { rounds: ROUNDS, calls: CALLS } = new Command('npm run bench:mcp --')
  .option('--rounds <n>', 'how many rounds count, after half as many to warm up', wholeNumber(1, 1000), 21)
  .option('--calls <n>', 'calls on each side in a round', wholeNumber(1, 100_000), 300)
  .parse()
  .opts();

const everything = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');
const main = fileURLToPath(new URL('../../dist/worker/main.js', import.meta.url));
const command = process.execPath;
const values = { message: 'Hello' };
const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * share)];

async function viaClient(args) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, stderr: 'ignore' }));
  const call = async () => (await client.callTool({ name: 'echo', arguments: values })).content[0].text;
  return { call, close: () => client.close() };
}

function viaAgent() {
  const echo = mcp({ command, args: [everything] }).tool('echo');
  const context = { signal: new AbortController().signal, heartbeat() {}, task: { output: z.string() } };
  return { call: () => echo(values, context), close: echo.close };
}

const directory = await mkdtemp(join(tmpdir(), 'countersign-bench-'));
const temporal = await startServer({ directory, port: 0, uiPort: false });
const sides = {
  direct: await viaClient([everything]),
  agent: viaAgent(),
  gateway: await viaClient([main, 'mcp', '--address', temporal.address, '--allow', 'echo', '--', command, everything]),
};

/** The median time of a call on each side. The sides take turns call by call, so noise hits them alike. */
async function round() {
  const times = { direct: [], agent: [], gateway: [] };
  const names = Object.keys(sides);
  for (let turn = 0; turn < CALLS; turn++) {
    for (const name of turn % 2 ? names : [names[1], names[0], names[2]]) {
      const start = performance.now();
      const text = await sides[name].call();
      times[name].push(performance.now() - start);
      assert.equal(text, 'Echo: Hello');
    }
  }
  return Object.fromEntries(names.map((name) => [name, quantile(times[name], 0.5)]));
}

try {
  const rounds = [];
  for (let number = -Math.ceil(ROUNDS / 2); number < ROUNDS; number++) {
    const medians = await round();
    if (number >= 0) rounds.push(medians);
  }
  const result = {
    directMs: Number(
      quantile(
        rounds.map(({ direct }) => direct),
        0.5,
      ).toFixed(3),
    ),
  };
  for (const [name, target] of Object.entries(TARGETS)) {
    const ratios = rounds.map((medians) => medians[name] / medians.direct);
    const [low, median, high] = [0.25, 0.5, 0.75].map((share) => quantile(ratios, share).toFixed(2));
    console.error(`${name}: ${median} times a direct call (quartiles ${low} to ${high}; target at most ${target})`);
    result[`${name}Ratio`] = Number(median);
    if (Number(median) > target) process.exitCode = 1;
  }
  console.log(JSON.stringify(result));
} finally {
  await Promise.all(Object.values(sides).map(({ close }) => close()));
  await temporal.stop();
  await rm(directory, { recursive: true });
}
