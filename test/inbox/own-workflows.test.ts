import { fileURLToPath } from 'node:url';
import { NativeConnection, Worker } from '@temporalio/worker';
import { connect } from 'countersign/client';
import { attach } from 'countersign/worker';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually } from '../support/refund-desk.js';
import { temporalAddress, uniqueName } from '../support/server.js';
import { openInbox } from './visitors.js';

const taskQueue = uniqueName('own');
const address = (name) => `${name}@example.com`;
let client, inbox, stop;

beforeAll(async () => {
  client = await connect({ address: temporalAddress() });
  const connection = await NativeConnection.connect({ address: temporalAddress() });
  const { activities, close } = await attach({ definitions: [], client: client.temporal, taskQueue });
  const workflowsPath = fileURLToPath(new URL('../workflow/workflows.ts', import.meta.url));
  const worker = await Worker.create({ connection, taskQueue, workflowsPath, activities });
  const running = worker.run();
  stop = () =>
    Promise.all([worker.shutdown(), running])
      .then(close)
      .then(() => connection.close());
  inbox = await openInbox(client, {}, ['auditor', 'ann', 'bo', 'first', 'second'].map(address));
});

afterAll(async () => {
  await inbox.stop();
  await stop();
  await client.close();
});

const start = (type, workflowId, ...args) => client.temporal.workflow.start(type, { workflowId, taskQueue, args });

test('each request of a workflow has its own readers and its own requester', async () => {
  const runId = uniqueName('two');
  const handle = await start('confirmingAll', runId, [
    {
      question: 'Salary?',
      details: 'salary',
      requester: address('first'),
      approvers: [address('ann')],
      requesterMayApprove: true,
    },
    { question: 'Laptop?', details: 'laptop', requester: address('second'), approvers: [address('bo')] },
  ]);
  const items = async (name, list) => (await inbox[name].call(`/api/${list}?job=confirmingAll`)).json.items;
  const sides = [
    [['ann', 'first'], { question: 'Salary?', requester: address('first') }, /laptop|second@|bo@/i],
    [['bo', 'second'], { question: 'Laptop?', requester: address('second') }, /salary|first@|ann@/i],
  ];
  for (const [names, request, foreign] of sides) {
    for (const name of names) {
      await eventually(() => items(name, 'requests')).toMatchObject([request]);
      const { json, text } = await inbox[name].call(`/api/run?id=${runId}`);
      expect(json.record).toMatchObject({ requester: request.requester, requests: [request] });
      expect(text).not.toMatch(foreign);
    }
  }

  const whole = await client.get(runId);
  expect(whole.requester).toBeUndefined();
  const [salary, laptop] = whole.requests.map(({ id }) => ({ runId, requestId: id }));
  expect((await inbox.bo.answer(salary, 'approve')).status).toBe(404);
  await inbox.ann.answer(salary, 'approve', { note: 'A fair salary.' });
  expect((await inbox.ann.answer(salary, 'approve')).json.message).toBe('Already approved by ann@example.com.');
  expect((await inbox.bo.answer(salary, 'approve')).status).toBe(404);
  expect((await inbox.bo.call(`/api/run?id=${runId}`)).text).not.toMatch(/salary/i);
  await inbox.bo.answer(laptop, 'reject');
  await handle.result();
  for (const [names, { question }] of sides) {
    for (const name of names)
      await eventually(() => items(name, 'decisions')).toMatchObject([{ question, decidedBy: [address(names[0])] }]);
  }
});

test('workflows that reuse an id are each exported as themselves', async () => {
  const runId = uniqueName('reused');
  for (const question of ['First?', 'Second?']) {
    const handle = await start('confirming', runId, { question, timeout: 1, maxAttempts: 1 });
    await handle.result();
  }
  const exported = async () => {
    const questions = [];
    for await (const line of client.audit({ job: 'confirming' }))
      if (line.includes(runId)) questions.push(JSON.parse(line).requests[0].question);
    return questions;
  };
  await eventually(exported).toEqual(['Second?', 'First?']);
});

test('a hundred requests that open together are all listed, in few writes', async () => {
  const handle = await start('confirmingAtOnce', uniqueName('many'), 100, 1);
  await eventually(async () => (await client.pending({ job: 'confirmingAtOnce' })).items.length).toBe(100);
  const { events } = await handle.fetchHistory();
  expect(events.filter((event) => event.workflowPropertiesModifiedEventAttributes).length).toBeLessThan(12);
  await handle.terminate();
});
