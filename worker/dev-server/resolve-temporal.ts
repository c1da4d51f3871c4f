import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { CountersignError } from '../../workflows/core/values/error.js';
import { cachedFile } from './cached-file.js';

const VERSION = '1.7.0';
const SUFFIX = process.platform === 'win32' ? '.exe' : '';
/** The name that the SDK gives its download. */
const FILE_NAME = `temporal-v${VERSION}${SUFFIX}`;

/** The path of Temporal's CLI: `COUNTERSIGN_TEMPORAL_CLI`, PATH, conda-forge, or else the SDK's download. */
export async function resolveTemporal(): Promise<string> {
  const setting = process.env.COUNTERSIGN_TEMPORAL_CLI?.trim();
  const found = await which(setting || 'temporal', { nothrow: true });
  if (found) return resolve(found);
  if (setting) {
    throw new CountersignError('invalid_option', `COUNTERSIGN_TEMPORAL_CLI is "${setting}", which is not a program.`);
  }
  return cachedFile(FILE_NAME, install).catch((cause: Error) => {
    throw new CountersignError(
      'not_set_up',
      `Temporal's CLI could not be installed. Put "temporal" on PATH, or set COUNTERSIGN_TEMPORAL_CLI to its path. ${cause.message}`,
      { cause },
    );
  });
}

async function install(scratch: string): Promise<string> {
  process.stderr.write(`Installing Temporal's CLI ${VERSION}, once.\n`);
  const micromamba = await which('micromamba', { nothrow: true });
  if (micromamba) {
    const prefix = join(scratch, 'conda');
    const from = ['--override-channels', '--channel', 'conda-forge', `temporalio-cli=${VERSION}`];
    await promisify(execFile)(micromamba, ['create', '--yes', '--quiet', '--prefix', prefix, ...from]);
    return join(prefix, 'bin', `temporal${SUFFIX}`);
  }
  // The SDK downloads only on the way to starting a server.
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
}
