import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, expect, test, vi } from 'vitest';
import { connect } from '../../client/index.js';
import { examine } from '../../worker/cli/set-up/doctor.js';
import { resolveTemporal } from '../../worker/dev-server/resolve-temporal.js';
import { freePort } from '../../worker/ports.js';
import { ensureSearchAttributes } from '../../worker/serving/search-attributes.js';
import { taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { countersign } from '../cli/command.js';
import { newNamespace, temporalAddress } from '../support/server.js';
import { PATIENTLY, workerCommand } from './support.js';

const address = temporalAddress();
const client = await connect({ address });
afterAll(() => client.close());

const statuses = (findings) => findings.map(({ check, status }) => `${status} ${check}`);

/** Runs the first command that a message offers, as its reader would. */
async function follow(message: string) {
  const [, command] = /(?:^ +|: )temporal (.*)/m.exec(message);
  await promisify(execFile)(await resolveTemporal(), [...command.split(' '), '--address', address]);
}

test("the doctor's own advice turns a bare namespace into a healthy one", async () => {
  const namespace = await newNamespace(client.temporal.connection);
  const env = { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace, JOB_NAME: 'payout' };
  const sick = await countersign(['doctor', 'payout', '--json'], { env });
  const findings = JSON.parse(sick.stdout);
  expect(sick.code).toBe(3);
  expect(statuses(findings)).toEqual([
    'ok connection',
    'fail search attributes',
    'warn retention',
    'fail workers',
    'ok runs',
  ]);

  await follow(findings[1].message);
  await follow(findings[2].message);
  await workerCommand(env);
  await vi.waitFor(async () => {
    const { code, stdout } = await countersign(['doctor', 'payout'], { env });
    expect(stdout).toMatch(/^(ok {4}.*\n){4}warn {2}signing: payout takes plain signals.*\nok {4}.*\n$/);
    expect(code).toBe(0);
  }, PATIENTLY);
});

test('a second column is named by a worker and by the doctor, and only --repair removes it', async () => {
  const { connection, workflowService } = client.temporal;
  const namespace = await newNamespace(connection);
  const customSearchAttributeAliases = { Keyword02: 'CountersignJob', Keyword07: 'CountersignJob', Keyword09: 'Other' };
  await workflowService.updateNamespace({ namespace, config: { customSearchAttributeAliases } });
  const columns = async () =>
    (await workflowService.describeNamespace({ namespace })).config.customSearchAttributeAliases;
  const fault = { message: expect.stringMatching(/more than one column holds CountersignJob.*doctor --repair/) };
  await expect(ensureSearchAttributes(connection, namespace)).rejects.toMatchObject(fault);
  expect((await examine({ address, namespace }, []))[1]).toMatchObject({ status: 'fail', ...fault });
  expect(await columns()).toEqual(customSearchAttributeAliases);

  const { stdout } = await countersign(['doctor', '--repair', '--address', address, '--namespace', namespace]);
  expect(stdout).toContain('Removed Keyword07 (CountersignJob).');
  expect(await columns()).toEqual({ Keyword02: 'CountersignJob', Keyword09: 'Other' });
  await ensureSearchAttributes(connection, namespace);
});

test('a job whose open runs no worker serves is found unasked, even behind a page of other runs', async () => {
  const namespace = await newNamespace(client.temporal.connection);
  const { temporal, close } = await connect({ address, namespace });
  for (const [index, job] of ['forgotten', ...Array(101).fill('busy')].entries()) {
    await temporal.workflow.start(WORKFLOWS.job, { workflowId: `run-${index}`, taskQueue: taskQueueOf(job) });
  }
  await vi.waitFor(async () => expect((await temporal.workflow.count()).count).toBe(102), PATIENTLY);
  await close();
  expect((await examine({ address, namespace }, [])).filter(({ check }) => check === 'workers')).toMatchObject([
    { status: 'fail', message: expect.stringContaining('countersign/busy') },
    { status: 'fail', message: expect.stringContaining('countersign/forgotten') },
  ]);
});

test('a missing server or namespace is the only finding', async () => {
  const nowhere = `127.0.0.1:${await freePort(0, 'the test')}`;
  expect(await examine({ address: nowhere }, [])).toMatchObject([
    { check: 'connection', status: 'fail', message: expect.stringContaining(`does not answer at ${nowhere}`) },
  ]);
  expect(await examine({ address, namespace: 'absent' }, [])).toMatchObject([
    { check: 'connection', status: 'fail', message: expect.stringContaining('namespace create --namespace absent') },
  ]);
});
