import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { connect } from '../../client/index.js';
import { countersign } from '../cli/command.js';
import { newNamespace, temporalAddress, uniqueName } from '../support/server.js';
import { certificates, guardedServer } from './guarded-server.js';
import { JOB_FILE, workerCommand } from './support.js';

const API_KEY = 'the-right-api-key';
const client = await connect({ address: temporalAddress() });
afterAll(() => client.close());

async function guarded(apiKey?: string) {
  const files = await certificates();
  const env = {
    TEMPORAL_ADDRESS: await guardedServer(temporalAddress(), files, apiKey),
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: files.ca,
    TEMPORAL_TLS_SERVER_NAME: 'localhost',
    JOB_NAME: uniqueName('payout'),
  };
  return { files, env };
}

test.each([
  ['an API key', () => ({ TEMPORAL_API_KEY: API_KEY })],
  [
    'certificate files',
    ({ cert, key }) => ({ TEMPORAL_TLS_CLIENT_CERT_PATH: cert, TEMPORAL_TLS_CLIENT_KEY_PATH: key }),
  ],
  [
    'certificates in variables',
    ({ cert, key }) => ({
      TEMPORAL_TLS_CLIENT_CERT_DATA: readFileSync(cert, 'utf8'),
      TEMPORAL_TLS_CLIENT_KEY_DATA: readFileSync(key, 'utf8'),
    }),
  ],
])('a worker and the command get in with %s', async (how, credentials) => {
  const { files, env: place } = await guarded(how === 'an API key' ? API_KEY : undefined);
  const env = { ...place, ...credentials(files) };
  await workerCommand(env);
  const started = await countersign(['run', env.JOB_NAME, '{"amount":1}', '--no-wait', '--json'], { env });
  expect(started).toMatchObject({ code: 0 });
  const { runId } = JSON.parse(started.stdout);
  expect((await client.get(runId)).input).toEqual({ amount: 1 });
});

test.each([
  ['a wrong API key', API_KEY, { TEMPORAL_API_KEY: 'the-wrong-api-key' }, /TEMPORAL_API_KEY.*unauthorized/],
  ['a missing certificate', undefined, {}, /TEMPORAL_TLS/],
  [
    'a certificate file that is not there',
    undefined,
    { TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'absent.pem' },
    /absent\.pem/,
  ],
])('%s is named as the cause', async (_what, apiKey, mistake, cause) => {
  const env = { ...(await guarded(apiKey)).env, ...mistake };
  for (const args of [['doctor'], ['worker', JOB_FILE]]) {
    const { code, stdout, stderr } = await countersign(args, { env });
    expect(stdout + stderr).toMatch(cause);
    expect(stdout + stderr).not.toContain('the-wrong-api-key');
    expect([2, 3]).toContain(code);
  }
});

test('where a worker may not add search attributes, it says how an administrator does', async () => {
  const namespace = await newNamespace(client.temporal.connection);
  const env = { ...(await guarded(API_KEY)).env, TEMPORAL_API_KEY: API_KEY, TEMPORAL_NAMESPACE: namespace };
  expect(await countersign(['worker', JOB_FILE], { env })).toMatchObject({
    code: 3,
    stderr: expect.stringContaining(`tcld namespace search-attributes add --namespace ${namespace}`),
  });
});
