import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startWorker } from 'countersign/worker';
import { afterAll, beforeAll } from 'vitest';
import { temporalAddress, uniqueName } from '../support/server.js';
import { refundJob } from './refund-job.js';

/** The refund job with its worker, and a folder for input files, for all the tests of a file. */
export function servedRefunds() {
  const name = uniqueName('refund');
  const env = { TEMPORAL_ADDRESS: temporalAddress(), REFUND_JOB_NAME: name };
  const folder = mkdtempSync(join(tmpdir(), 'countersign-cli-'));
  const ledger = [];
  let worker;
  beforeAll(async () => {
    worker = await startWorker({ jobs: [refundJob(name, ledger)], address: temporalAddress() });
  });
  afterAll(async () => {
    await worker.stop();
    rmSync(folder, { recursive: true });
  });
  return { name, env, folder, ledger, client: () => worker.client };
}
