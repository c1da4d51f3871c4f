import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { startServer } from '../../worker/dev-server/start-server.js';

/** One server for the whole run, unless COUNTERSIGN_TEST_ADDRESS names one. */
export default async function setup(project: TestProject) {
  if (process.env.COUNTERSIGN_TEST_ADDRESS) {
    project.provide('temporalAddress', process.env.COUNTERSIGN_TEST_ADDRESS);
    return;
  }
  const directory = await mkdtemp(join(tmpdir(), 'countersign-test-'));
  const server = await startServer({ directory, port: 0, uiPort: false });
  project.provide('temporalAddress', server.address);
  return async () => {
    await server.stop();
    await rm(directory, { recursive: true });
  };
}
