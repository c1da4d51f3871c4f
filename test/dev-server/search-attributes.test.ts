import { Client, Connection } from '@temporalio/client';
import { NativeConnection } from '@temporalio/worker';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { ensureSearchAttributes } from '../../worker/serving/search-attributes.js';
import { startTimeSkipping } from '../../worker/testing/time-skipping.js';
import { ATTRIBUTES } from '../../workflows/core/protocol/names.js';
import { newNamespace, temporalAddress } from '../support/server.js';

const connection = await Connection.connect({ address: temporalAddress() });
afterAll(() => connection.close());

const startWithAttributes = (client) =>
  client.workflow.start('waits', {
    workflowId: 'tagged',
    taskQueue: 'nobody',
    searchAttributes: { CountersignJob: ['refund'], CountersignPeople: ['a', 'b'] },
  });

test('workers that start together add the attributes, and a run can use them at once', async () => {
  const namespace = await newNamespace(connection);
  const native = await NativeConnection.connect({ address: temporalAddress() });
  onTestFinished(() => native.close());
  const workers = [native, ...Array(7).fill(connection)];
  await Promise.all(workers.map((each) => ensureSearchAttributes(each, namespace)));
  const { config } = await connection.workflowService.describeNamespace({ namespace });
  expect(Object.values(config.customSearchAttributeAliases).sort()).toEqual(
    Object.values(ATTRIBUTES)
      .map(({ name }) => name)
      .sort(),
  );
  const run = await startWithAttributes(new Client({ connection, namespace }));
  expect((await run.describe()).searchAttributes.CountersignPeople).toEqual(['a', 'b']);
  await expect(ensureSearchAttributes(native, 'absent')).rejects.toThrow('no namespace "absent"');
});

test('a caller without the operator API passes if they exist, and is otherwise told the fix', async () => {
  // Stands in for Temporal Cloud's refusal. The searches go to the real server.
  const deny = () => Promise.reject(Object.assign(new Error('Request unauthorized.'), { code: 7 }));
  const restricted = Object.create(connection, {
    operatorService: { value: { listSearchAttributes: deny, addSearchAttributes: deny } },
  });
  await ensureSearchAttributes(connection, 'default');
  await ensureSearchAttributes(restricted, 'default');
  await expect(ensureSearchAttributes(restricted, await newNamespace(connection))).rejects.toMatchObject({
    code: 'not_set_up',
    message: expect.stringContaining('--search-attribute CountersignPeople=KeywordList'),
  });
});

test('an attribute of the wrong type is named', async () => {
  const namespace = await newNamespace(connection);
  await connection.operatorService.addSearchAttributes({ namespace, searchAttributes: { CountersignJob: 1 } });
  await expect(ensureSearchAttributes(connection, namespace)).rejects.toThrow('CountersignJob must be a Keyword');
});

test('the time-skipping server has the attributes and skips days', async () => {
  const environment = await startTimeSkipping();
  onTestFinished(() => environment.teardown());
  await ensureSearchAttributes(environment.nativeConnection, 'default');
  await environment.sleep('3 days');
  expect((await environment.currentTimeMs()) - Date.now()).toBeGreaterThan(2 * 86_400_000);
  const run = await startWithAttributes(environment.client);
  expect((await run.describe()).searchAttributes.CountersignJob).toEqual(['refund']);
});
