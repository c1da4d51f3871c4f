import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { launch } from '../cli/command.js';

export const JOB_FILE = fileURLToPath(new URL('payout-job.ts', import.meta.url));
export const PATIENTLY = { timeout: 60_000, interval: 200 };

export async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'countersign test '));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** The `worker` command, once it serves, with the addresses that it logged. */
export async function workerCommand(env: Record<string, string>, ...flags: string[]) {
  const worker = launch(['worker', JOB_FILE, ...flags], { env });
  onTestFinished(() => void worker.child.kill('SIGKILL'));
  const [line] = await worker.printed(/^.*"Serving .*\n/m);
  const { health, metrics } = JSON.parse(line);
  return { ...worker, health: `http://${health}`, metrics: `http://${metrics}/metrics` };
}
