import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { CountersignError } from '../../workflows/core/values/error.js';
import { cachedProgram, EXECUTABLE_SUFFIX, FETCH_TIMEOUT_MS, type Supplier } from './cached-program.js';

const VERSION = '1.7.0';
/** The name that the SDK gives its download. */
const FILE_NAME = `temporal-v${VERSION}${EXECUTABLE_SUFFIX}`;

/** It has a build for Linux on x64 only. */
const condaForge: Supplier = {
  name: 'micromamba',
  needs: ['micromamba'],
  entry: FILE_NAME,
  async fetch(scratch: string): Promise<string> {
    const prefix = join(scratch, 'conda');
    const from = ['--override-channels', '--channel', 'conda-forge', `temporalio-cli=${VERSION}`];
    const command = ['create', '--yes', '--quiet', '--prefix', prefix, ...from];
    await promisify(execFile)('micromamba', command, { timeout: FETCH_TIMEOUT_MS });
    return join(prefix, 'bin', `temporal${EXECUTABLE_SUFFIX}`);
  },
};

/** The SDK downloads only on the way to starting a server, and would do so again each day. */
const download: Supplier = {
  name: "the SDK's download",
  needs: [],
  entry: FILE_NAME,
  async fetch(scratch: string): Promise<string> {
    const { TestWorkflowEnvironment } = await import('@temporalio/testing');
    const environment = await TestWorkflowEnvironment.createLocal({
      server: {
        executable: { type: 'cached-download', version: `v${VERSION}`, downloadDir: scratch },
        log: { format: 'text', level: 'never' },
        startupTimeout: '1 minute',
      },
    });
    await environment.teardown();
    return join(scratch, FILE_NAME);
  },
};

/** The path of Temporal's CLI: `COUNTERSIGN_TEMPORAL_CLI`, PATH, conda-forge, or else the SDK's download. */
export async function resolveTemporal(): Promise<string> {
  const setting = process.env.COUNTERSIGN_TEMPORAL_CLI?.trim();
  const found = await which(setting || 'temporal', { nothrow: true });
  if (found) return resolve(found);
  if (setting) {
    throw new CountersignError('invalid_option', `COUNTERSIGN_TEMPORAL_CLI is "${setting}", which is not a program.`);
  }
  return cachedProgram({
    name: `Temporal's CLI ${VERSION}`,
    suppliers: [condaForge, download],
    advice:
      'Install it as https://docs.temporal.io/cli says, then put "temporal" on PATH or its path in COUNTERSIGN_TEMPORAL_CLI.',
  });
}
