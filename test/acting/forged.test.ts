/** What someone with access to Temporal, and no key, can make a worker do. Effects are counted in the shop's ledger. */

import { randomUUID } from 'node:crypto';
import { defaultPayloadConverter, msToTs } from '@temporalio/common';
import { guard, source } from 'countersign';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { runIdOf, taskQueueOf } from '../../workflows/core/protocol/names.js';
import { gate } from '../support/refunds.js';
import { newSigner } from '../support/signing.js';
import { AUTO, newShop, Refund, serve, ticketJob } from './shop.js';

const inbox = newSigner();
const publicKeys = [inbox.publicKey];
/** Orders were paid 120, so every refund needs the lead. */
const confirm = { approvers: ['lead'], policy: ({ left }) => (left > 1000 ? 'auto' : {}) };
const draft = { order: 'A', amount: 100 };
const fact = (value) => ({ value, evidence: [], bytes: 1 });
const madeUp = { left: fact(5000), draft: fact(draft) };

/** Schedules the action's activity from a workflow that has the id of a run, and gives what came of it. */
async function schedule({ temporal }, job, changes = {}, runId = runIdOf(job.name, 'T')) {
  const attempt = {
    ...{ spec: job.spec.review, key: 'T', input: { ticket: 'T', ...draft }, votes: [], overridden: [], settlers: [] },
    ...{ facts: { left: fact(120), draft: fact(draft) }, actions: job.spec.actions?.map(({ name }) => name) },
    ...changes,
  };
  const [namespace, taskQueue] = ['default', { name: randomUUID() }];
  const handle = await temporal.workflow.start('forged', { workflowId: runId, taskQueue: taskQueue.name });
  const { taskToken } = await temporal.workflowService.pollWorkflowTaskQueue({ namespace, taskQueue });
  const scheduleActivityTaskCommandAttributes = {
    ...{
      activityId: '1',
      activityType: { name: 'countersignAttemptAction' },
      taskQueue: { name: taskQueueOf(job.name) },
    },
    ...{
      startToCloseTimeout: msToTs('1 minute'),
      heartbeatTimeout: msToTs('30 seconds'),
      retryPolicy: { maximumAttempts: 1 },
    },
    input: { payloads: [defaultPayloadConverter.toPayload(attempt)] },
  };
  const commands = [{ commandType: 1, scheduleActivityTaskCommandAttributes }];
  await temporal.workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, commands });
  const ending = async () =>
    (await handle.fetchHistory()).events.find((event) => event.activityTaskCompletedEventAttributes);
  const { activityTaskCompletedEventAttributes: ended } = await vi.waitUntil(ending, {
    timeout: 60_000,
    interval: 100,
  });
  await handle.terminate();
  const end = defaultPayloadConverter.fromPayload(ended.result.payloads[0]);
  return end.problems?.[0]?.code ?? end.obstacle ?? end.is;
}

/** A real signature, as it can be copied from a run's history. */
async function vote(job, { answer = 'approve', by = 'lead', key = 'T', kind = 'confirmation', shown, ...seen } = {}) {
  const record = { runId: runIdOf(job.name, key), draft, facts: { left: 120 }, evidence: [], ...seen };
  const request = { id: 'r', kind, question: 'Refund?', quorum: 1 };
  return { by: 'lead', attempt: 1, signature: await inbox.signFor(record, request, { answer, by }, shown) };
}

async function expectEndings(client, job, forgeries) {
  const endings = {};
  for (const [name, [changes]] of Object.entries(forgeries)) endings[name] = await schedule(client, job, changes);
  expect(endings).toEqual(Object.fromEntries(Object.entries(forgeries).map(([name, [, ending]]) => [name, ending])));
}

test('scheduling the action directly runs nothing that its people did not sign', async () => {
  const shop = newShop();
  const refund = ticketJob(shop, { confirm, lock: false, cases: { overridable: ['too_much'] } });
  const { client } = await serve(refund, { publicKeys });
  const { review } = refund.spec;
  const [left, drafting] = review.steps;
  const votes = [await vote(refund)];
  await expectEndings(client, refund, {
    'no vote': [{}, 'policy'],
    'a plain vote': [{ votes: [{ by: 'lead', attempt: 1 }] }, 'unsigned'],
    "another run's": [{ votes: [await vote(refund, { key: 'U' })] }, 'unsigned'],
    "another draft's": [{ votes: [await vote(refund, { draft: { order: 'A', amount: 1 } })] }, 'unsigned'],
    'one on other facts': [{ votes: [await vote(refund, { facts: { left: 5000 } })] }, 'unsigned'],
    'a rejection': [{ votes: [await vote(refund, { answer: 'reject' })] }, 'unsigned'],
    "a stranger's, under the lead's name": [{ votes: [await vote(refund, { by: 'intern' })] }, 'policy'],
    'another key': [{ votes, key: 'U' }, 'unsigned'],
    'a key that only reads the same': [{ votes, key: ['T'] }, 'unsigned'],
    'made-up facts': [{ facts: madeUp }, 'policy'],
    'a source posing as a task': [
      { facts: madeUp, spec: { ...review, steps: [{ ...left, source: false }, drafting] } },
      'policy',
    ],
    'a source left out': [{ facts: madeUp, spec: { ...review, steps: [drafting] } }, 'job_changed'],
    'no room to read': [{ facts: madeUp, spec: { ...review, concurrency: 0 } }, 'policy'],
    'the only action as a later one': [{ facts: madeUp, turn: { results: {} } }, 'job_changed'],
  });
  expect(shop.ledger).toEqual([]);
  // What the forgeries lack is all that it takes.
  expect([await schedule(client, refund, { votes }), shop.ledger]).toEqual(['called', [draft]]);
});

test('nor a later action of several, or an undo', async () => {
  const [shop, effects] = [newShop(), []];
  const doing =
    (name) =>
    ({ idempotencyKey }) =>
      void effects.push([name, idempotencyKey]);
  const actions = { hold: { run: doing('hold') }, pay: { run: doing('pay'), undo: doing('-pay') } };
  const refund = ticketJob(shop, { confirm, actions, lock: false });
  const { client } = await serve(refund, { publicKeys });
  const turn = { name: 'pay', results: {}, rereads: false };
  const undoing = async (more, undo = true) => ({
    turn: {
      ...turn,
      undo,
      undoSignature: (await vote(refund, { answer: 'undo', kind: 'stopped', ...more })).signature,
    },
  });
  await expectEndings(client, refund, {
    'no vote': [{ turn }, 'policy'],
    'a plain vote': [{ turn, votes: [{ by: 'lead', attempt: 1 }] }, 'unsigned'],
    // The worker looks for a signed word to go on, and the forger's workflow has no record to give.
    'made-up facts': [{ turn, facts: madeUp }, 'not_called'],
    'the first action, unchecked': [{ turn: { ...turn, name: 'hold' }, facts: madeUp }, 'policy'],
    'an undo on the approval alone': [{ turn: { ...turn, undo: true }, votes: [await vote(refund)] }, 'unsigned'],
    'an approval as the word to undo': [await undoing({ answer: 'approve' }), 'unsigned'],
    "a stranger's undo": [await undoing({ by: 'intern' }), 'unsigned'],
    "another run's undo": [await undoing({ key: 'U' }), 'unsigned'],
    'an undo under another key': [{ ...(await undoing({})), key: 'U' }, 'unsigned'],
  });
  expect(effects).toEqual([]);
  for (const undo of [true, 2]) await schedule(client, refund, await undoing({}, undo));
  expect(effects).toEqual([['-pay', expect.any(String)], effects[0]]);
});

test("a guard's facts cannot be read for another order than its draft's", async () => {
  const shop = newShop();
  const left = source({
    name: 'left',
    input: Refund,
    output: z.number(),
    read: ({ order }) => (order === 'A' ? 120 : 5000),
  });
  const refund = guard({
    ...{ name: shop.id, input: Refund, sources: { left }, lock: false },
    ...{ confirm: { ...confirm, ask: () => 'Refund?' }, action: { run: shop.pay } },
  });
  const { client } = await serve(refund, { publicKeys });
  const changes = { input: { ...draft, order: 'B' }, facts: { call: fact(draft) } };
  expect([await schedule(client, refund, changes), shop.ledger]).toEqual(['policy', []]);
});

test('a review that a false worker passed as needing nobody is put to people', async () => {
  const [shop, holding] = [newShop(), gate()];
  const lock = () => shop.id;
  // The false worker's run waits behind this one until the true worker has taken it over.
  const hold = ticketJob(shop, { name: `${shop.id}_hold`, confirm: AUTO, lock, action: { run: () => holding.opened } });
  const holder = await (await serve(hold)).ticket(1);
  await holder.until(({ status }) => status === 'acting');
  const impostor = ticketJob(newShop(5000), { name: shop.id, confirm: AUTO, lock, action: { run: () => {} } });
  const { ticket, deploy } = await serve(impostor);
  const run = await ticket(100);
  await run.until(({ status }) => status === 'waiting_for_lock');
  await deploy(ticketJob(shop, { confirm, lock }), { publicKeys });
  holding.open();
  expect([(await run.asked()).kind, (await run.get()).facts, shop.ledger]).toEqual(['confirmation', { left: 120 }, []]);
});
