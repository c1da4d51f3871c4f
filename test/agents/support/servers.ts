import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const API_KEY = 'sk-test-4f9a1c77e2';
const TEST_SERVER = fileURLToPath(new URL('test-server.mjs', import.meta.url));

export function temporaryDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-agents-')));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

export const official = (name: 'filesystem' | 'everything', ...args: string[]) => ({
  command: process.execPath,
  args: [createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});

export function testServer(...flags: string[]) {
  const LEDGER = join(temporaryDirectory(), 'ledger.jsonl');
  writeFileSync(LEDGER, '');
  const noted = (event: string) =>
    readFileSync(LEDGER, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.event === event);
  return { address: { command: process.execPath, args: [TEST_SERVER, ...flags], env: { LEDGER, API_KEY } }, noted };
}

/** Starts a server that says on the given stream when it listens. */
export async function listening(
  { command, args, env }: { command: string; args: string[]; env: NodeJS.ProcessEnv },
  stream: 'stdout' | 'stderr',
  ready: RegExp,
) {
  const child = spawn(command, args, { env });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(stop);
  child.stdout.resume();
  const said = await new Promise<string>((resolve) =>
    child[stream].on('data', (chunk) => ready.test(String(chunk)) && resolve(String(chunk))),
  );
  return { said, stop };
}

export async function httpTestServer(...flags: string[]) {
  const { address, noted } = testServer('--http', ...flags);
  const { said, stop } = await listening(address, 'stdout', /\d/);
  const url = `http://127.0.0.1:${Number.parseInt(said, 10)}/mcp`;
  return { address: { url, headers: { Authorization: `Bearer ${API_KEY}` } }, noted, stop };
}

/** A zombie has ended too: only its parent has not collected it. */
export function isAlive(pid: number) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return /^\s*[^Z\s]/.test(stdout);
}
