import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { startServer } from '../../worker/dev-server/start-server.js';

export async function startTestServer() {
  const directory = await mkdtemp(join(tmpdir(), 'countersign-test-'));
  const server = await startServer({ directory, port: 0, uiPort: false });
  return { address: server.address, stop: () => server.stop().then(() => rm(directory, { recursive: true })) };
}

/** One server for the whole run, unless COUNTERSIGN_TEST_ADDRESS names one. */
export default async function setup(project: TestProject) {
  if (process.env.COUNTERSIGN_TEST_ADDRESS) return;
  const { address, stop } = await startTestServer();
  project.provide('temporalAddress', address);
  return stop;
}
