import { guard, source } from 'countersign';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { overTemporal } from '../../client/tools/over-temporal.js';
import { newShop, Refund, serve } from '../acting/shop.js';
import { runOn } from '../support/run-on.js';

const WAIT = { waitMs: 60_000, until: 'asked' };
const END = { waitMs: 60_000 };

/** Refunds of up to 20 need nobody. */
async function guarded() {
  const shop = newShop();
  const refund = guard({
    name: shop.id,
    description: 'Refund an order',
    input: Refund,
    sources: {
      left: source({ name: 'left', input: Refund, output: z.number(), read: ({ order }) => shop.left(order) }),
    },
    checks: { too_much: ({ left, draft }) => draft.amount > left && `Only ${left} is left.` },
    confirm: { ask: () => 'Refund?', approvers: ['anyone'], policy: ({ draft }) => (draft.amount <= 20 ? 'auto' : {}) },
    action: { run: async ({ draft }) => ({ receipt: shop.ledger.push(draft), ...(await shop.held) }) },
  });
  const { client } = await serve(refund);
  const as = (agent, tool = refund) => overTemporal(client, { agent: `${agent}-${shop.id}`, tools: [tool] });
  const call = (amount, more = {}, agent = 'bot') =>
    as(agent).call({ tool: refund.name, arguments: { order: 'A', amount }, ...more }, WAIT);
  const answer = ({ runId, requestId }, ...rest) => runOn(client, runId).answer({ id: requestId }, ...rest);
  return { shop, client, refund, as, call, answer };
}

test('a call is its agent, conversation, id and arguments, and only a repeat without an id asks the index', async () => {
  const { shop, client, call } = await guarded();
  const list = vi.spyOn(client.temporal.workflow, 'list');
  const first = { callId: 'call_0', conversation: 'one' };
  const [done, twin] = await Promise.all([call(1, first), call(1, first)]);
  expect([done, twin]).toMatchObject([{ status: 'done', result: { receipt: 1 } }, done]);
  const later = await Promise.all([1, 2].map(() => call(1, { ...first, callId: 'call_1' })));
  expect(later).toMatchObject([{ result: { receipt: 2 } }, { result: { receipt: 2 } }]);
  await Promise.all([call(2, first), call(1, { ...first, conversation: 'two' }), call(1, first, 'other')]);
  expect([await call(1, first), shop.ledger.length]).toEqual([done, 5]);
  expect(list).not.toHaveBeenCalled();

  const plain = await call(3);
  expect(await call(3)).toMatchObject({ runId: plain.runId, status: 'done', replay: true });
  await call(4);
  expect([(await call(3)).replay, shop.ledger.length]).toEqual([undefined, 8]);
});

test('an identical call joins a pending one, and finds that run again after newer ones and retention', async () => {
  const { shop, client, as, call, answer } = await guarded();
  const first = await call(30, { callId: 'a' });
  await answer(first, 'no', 'lead', { note: 'Not yet.' });
  expect(await as('bot').read(first.runId, END)).toMatchObject({
    status: 'rejected',
    by: ['lead'],
    reason: 'Not yet.',
  });

  const second = await call(30, { callId: 'b' });
  const { namespace } = client.temporal.options;
  await client.temporal.workflowService.deleteWorkflowExecution({
    namespace,
    workflowExecution: { workflowId: first.runId },
  });
  await vi.waitFor(() => expect(client.get(first.runId)).rejects.toThrow(), { timeout: 60_000, interval: 250 });
  expect(await call(30, { callId: 'c' })).toEqual(second);
  const bookmark = client.temporal.workflow.getHandle(`bookmark:${second.runId.replace(/\d+$/, '')}`);
  const [{ workflowExecutionStartedEventAttributes: started }] = (await bookmark.fetchHistory()).events;
  expect((Number(started.workflowExecutionExpirationTime.seconds) - Date.now() / 1000) / 86_400).toBeCloseTo(90, 1);
  let release;
  shop.held = new Promise((resolve) => {
    release = resolve;
  });
  await answer(second, 'yes');
  expect(await as('bot').read(second.runId)).toEqual({
    ...second,
    requestId: undefined,
    message: expect.stringContaining('under way'),
  });
  release();
  const done = await as('bot').read(second.runId, END);
  const third = await call(30, { callId: 'd' });
  expect([await call(30, { callId: 'b' }), await call(30, { callId: 'c' })]).toEqual([done, done]);
  expect([third.status, (await as('bot').cancel(third.runId)).status, shop.ledger.length]).toEqual([
    'pending',
    'cancelled',
    1,
  ]);
});

test('a guard that is known by name checks the arguments in its run, and is asked about only once', async () => {
  const shop = newShop();
  const input = Refund.extend({ order: z.string().trim().toUpperCase(), note: z.string().default('none') });
  const confirm = { ask: () => 'Refund?', approvers: ['anyone'] };
  const refund = guard({ name: shop.id, queue: shop.id, input, confirm, action: { run: shop.pay } });
  const { client } = await serve(refund);
  const tools = overTemporal(client, { agent: 'bot', tools: [refund.name] });
  const call = (values, wait = WAIT) => tools.call({ tool: refund.name, arguments: values, callId: 'call_0' }, wait);
  expect(await tools.list()).toEqual([refund.describe()]);
  const start = vi.spyOn(client.temporal.workflow, 'start');
  const execute = vi.spyOn(client.temporal.workflow, 'execute');

  for (const [values, said] of [
    [{ order: 'A', amount: 'ten' }, 'amount'],
    [{ order: 'A', amount: 1, dryRun: true }, 'no field "dryRun"'],
  ]) {
    const { status, problems, runId } = await call(values, END);
    expect([status, problems]).toEqual([
      'refused',
      [{ code: 'invalid_input', message: expect.stringContaining(said) }],
    ]);
    expect(await client.get(runId)).toMatchObject({ status: 'refused', input: values, requests: [] });
  }

  const { runId, requestId } = await call({ order: ' a ', amount: 5 });
  const draft = { order: 'A', amount: 4, note: 'none' };
  await runOn(client, runId).answer({ id: requestId }, 'edit', 'lead', { draft });
  await runOn(client, runId).approve();
  const { edited } = await tools.read(runId, END);
  expect([edited.changes, shop.ledger]).toEqual([[{ path: ['amount'], to: 4 }], [draft]]);
  expect([start.mock.calls.length, execute.mock.calls.length]).toEqual([3, 0]);
});

test('a refusal names its problems and blocks nothing, and an agent reaches only its own tools and runs', async () => {
  const { shop, refund, as, call } = await guarded();
  shop.ledger.push({ order: 'A', amount: 115 });
  const refused = await call(10);
  expect(refused).toMatchObject({ status: 'refused', problems: [{ code: 'too_much', message: 'Only 5 is left.' }] });
  shop.ledger.pop();
  expect((await call(10)).status).toBe('done');
  expect(await call('ten')).toMatchObject({ status: 'refused', problems: [{ code: 'invalid_input' }] });

  expect(await as('bot', refund.name).list()).toMatchObject([
    {
      name: refund.name,
      description: 'Refund an order',
      isGuard: true,
      inputSchema: { required: ['order', 'amount'] },
    },
  ]);
  for (const denied of [
    () => as('other').read(refused.runId),
    () => as('other').cancel(refused.runId),
    () => call(1, { tool: 'x' }),
  ])
    await expect(denied()).rejects.toMatchObject({ code: 'not_found' });
});

test('neither the agent nor the person it acts for can approve, and the agent hears of an edit', async () => {
  const { shop, client, as, call, answer } = await guarded();
  const pending = await call(50, { onBehalfOf: ' Dana ' });
  for (const by of ['dana', `bot-${shop.id}`]) expect((await answer(pending, 'yes', by)).reason).toBe('own_request');
  await answer(pending, 'edit', 'lead', { draft: { order: 'A', amount: 40 } });
  const run = runOn(client, pending.runId);
  const again = await run.asked({ id: pending.requestId });
  expect((await run.answer(again, 'yes', 'dana')).reason).toBe('own_request');
  await run.answer(again, 'yes', 'lead');
  expect(await as('bot').read(pending.runId, END)).toMatchObject({
    status: 'done',
    edited: { by: ['lead'], changes: [{ path: ['amount'], to: 40 }] },
    message: expect.stringContaining('"amount":40'),
  });
});
