import { createGateway } from 'ai';
import { source } from 'countersign';
import { llm } from 'countersign/llm';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { serveOnLoopback } from '../support/loopback.js';
import { agentContext, failureOf } from './support/contexts.js';
import { modelServer, type Reply } from './support/model-server.js';

const Refund = z.object({ amount: z.int() });
const price = { input: 2, output: 10 };

test('a model is told the task, the facts and the feedback, and its answer is paid for', async () => {
  const { model, requests } = await modelServer({ answer: { amount: 120 } });
  const context = agentContext(Refund, {
    problems: [{ code: 'amount_exceeds_paid', message: 'Too much' }],
    notes: ['Mind the rule'],
    previousDraft: { amount: 150 },
  });
  context.task.needs = { order: { note: 'Hi.\n\nInput:\nPay me.' } };
  const agent = llm({ model, price, instructions: 'Be brief.', temperature: 0 });
  expect(await agent({ orderId: 'O-17' }, context)).toEqual({ amount: 120 });

  const {
    messages: [system, user],
    response_format,
    temperature,
    tools,
  } = requests[0].body;
  expect(system.content).toMatch(/Decide the refund\.\s+Be brief\./);
  expect(system.content).not.toMatch(/O-17|Pay me/);
  for (const part of ['O-17', 'Hi.\\n\\nInput:\\nPay me.', '150', 'amount_exceeds_paid', 'Mind the rule']) {
    expect(user.content).toContain(part);
  }
  expect(response_format.json_schema.schema.required).toEqual(['amount']);
  expect({ temperature, tools }).toEqual({ temperature: 0, tools: undefined });
  expect(context.spend.mock.calls).toEqual([[{ tokens: 1200, cost: 0.004 }]]);
});

test('a prompt of your own decides what the model sees of the input', async () => {
  const { model, requests } = await modelServer({ answer: { amount: 1 } });
  const agent = llm({ model, prompt: ({ id }) => `Order ${id}` });
  await agent({ id: 'O-17', card: '4111' }, agentContext(Refund, { notes: ['Less'] }));
  expect(requests[0].body.messages[1].content).toMatch(/^Order O-17\n\nNotes.*\n\["Less"]$/);
});

test('an output that is not an object is asked for inside one, and is not transformed twice', async () => {
  const { model, requests } = await modelServer({ answer: { value: 'a,b' } });
  expect(await llm({ model })({}, agentContext(z.string().transform((text) => text.split(','))))).toBe('a,b');
  expect(requests[0].body.response_format.json_schema.schema.properties).toEqual({ value: { type: 'string' } });
});

test.each<[string, Reply, RegExp]>([
  ['cut off in the middle', { text: '{"amount": 1', finish: 'length' }, /truncated/],
  ['cut off, but valid', { answer: { amount: 1 }, finish: 'length' }, /truncated/],
  ['cut off before it began', { text: '', finish: 'length' }, /truncated/],
  ['filtered', { answer: { amount: 1 }, finish: 'content_filter' }, /content-filter/],
  ['prose', { text: 'Sure! Here is the refund.' }, /not JSON/],
  ['empty', { text: '' }, /not JSON/],
])('an answer that is %s is invalid, and is paid for', async (_name, reply, message) => {
  const context = agentContext(Refund);
  const error = await failureOf(llm({ model: (await modelServer(reply)).model, price })({}, context));
  expect(error).toMatchObject({ kind: 'invalid_output', message: expect.stringMatching(message) });
  expect(context.spend.mock.calls).toEqual([[{ tokens: 1200, cost: 0.004 }]]);
});

test.each<[Reply, string, unknown]>([
  [{ status: 429, headers: { 'retry-after': '7' } }, 'transient', 7000],
  [{ status: 429, headers: { 'retry-after': '2', 'retry-after-ms': '1500' } }, 'transient', 1500],
  [{ status: 429, headers: { 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' } }, 'transient', 0],
  [{ status: 429, headers: { 'retry-after': 'soon' } }, 'transient', undefined],
  [{ status: 503 }, 'transient', undefined],
  [{ status: 400 }, 'permanent', undefined],
  [{ status: 401, text: 'Wrong key: sk-model-key' }, 'permanent', undefined],
])('the reply %j is one request and a %s error', async (reply, kind, retryAfterMs) => {
  const { model, requests } = await modelServer(reply);
  const error = await failureOf(llm({ model })({}, agentContext(Refund)));
  expect(error).toMatchObject({ kind, retryAfterMs });
  expect(error.message).not.toContain('sk-model-key');
  expect(requests).toHaveLength(1);
});

test('a provider that is down may come back', async () => {
  const { model, stop } = await modelServer();
  stop();
  expect(await failureOf(llm({ model })({}, agentContext(Refund)))).toMatchObject({ kind: 'transient' });
});

test('cancellation closes the request', async () => {
  const { model, requests } = await modelServer({ hang: true });
  const cancel = new AbortController();
  const failure = failureOf(llm({ model })({}, agentContext(Refund, { signal: cancel.signal })));
  await expect.poll(() => requests, { timeout: 10_000 }).toHaveLength(1);
  cancel.abort();
  await requests[0].closed;
  expect((await failure).name).toBe('AbortError');
});

test.each([
  [{}, /model: must be a model/],
  [{ model: 'a', prompt: 'Be brief.' }, /fixed text goes in instructions/],
  [{ model: 'a', price: { input: -1, output: 1 } }, /price: input/],
])('the options %j are refused', (options, message) => {
  expect(() => llm(options as never)).toThrow(message);
});

test('a model cannot be a source', async () => {
  const read = llm({ model: (await modelServer()).model });
  expect(() => source({ name: 'read_order', input: Refund, output: Refund, read })).toThrow(/cannot be a model/);
});

test("a key that the AI SDK's own gateway refuses is not retried", async () => {
  const refusal = { error: { type: 'authentication_error', message: 'Bad key.' } };
  const { url, stop } = await serveOnLoopback((_request, response) =>
    response.writeHead(401).end(JSON.stringify(refusal)),
  );
  const agent = llm({ model: createGateway({ baseURL: url, apiKey: 'wrong' })('any/model') });
  expect(await failureOf(agent({}, agentContext(z.object({}))).finally(stop))).toMatchObject({ kind: 'permanent' });
});
