import { EventEmitter, once } from 'node:events';
import { createGateway } from 'ai';
import { source } from 'countersign';
import { llm } from 'countersign/llm';
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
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
  ['cut off without a word', { text: '{"refund": {"amount": 1}, "note": "a' }, /truncated/],
  ['ended for an unknown reason', { answer: { amount: 1 }, finish: 'model_length' }, /did not finish/],
  ['too large a number', { text: '```json\n{"amount": 9007199254740993}\n```' }, /9007199254740993 in "amount"/],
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

test.each<Reply>([
  { text: '```json\n{"amount": 120}\n```' },
  { answer: { amount: 120 }, finish: 'eos' },
  { text: '[THINK]Not {"amount": 5}.[/THINK]{"amount": 120}' },
  { text: '<reasoning>Not {"amount": 5}.</reasoning>{"amount": 120}' },
])('the reply %j is a draft', async (reply) => {
  expect(await llm({ model: (await modelServer(reply)).model })({}, agentContext(Refund))).toEqual({ amount: 120 });
});

const note = z.string().optional();
const Tree = z.object({
  note,
  get children() {
    return z.array(Tree).optional();
  },
});
const Named = z.object({ note }).meta({ id: 'Named' });
const Payment = z.discriminatedUnion('by', [
  z.object({ by: z.literal('card'), note }),
  z.object({ by: z.literal('cash'), note: z.string().nullable() }),
]);

test.each<[string, z.ZodType, unknown, unknown, boolean]>([
  ['optional fields', z.object({ note, link: z.url().optional() }), { note: 'a', link: null }, { note: 'a' }, true],
  [
    'patterns that look ahead',
    z.object({ for: z.iso.duration(), host: z.hostname() }),
    { for: 'P1D', host: 'a.example' },
    { for: 'P1D', host: 'a.example' },
    true,
  ],
  ['a default', z.object({ count: z.int().default(1) }), { count: null }, { count: 1 }, true],
  ['a field where null is a value', z.object({ note: note.nullable() }), { note: null }, { note: null }, true],
  ['a tree', Tree, { note: null, children: [{ note: 'a', children: null }] }, { children: [{ note: 'a' }] }, true],
  [
    'a named schema',
    z.object({ a: Named.optional(), b: Named.describe('B') }),
    { a: null, b: { note: null } },
    { b: {} },
    true,
  ],
  [
    'a union',
    z.array(Payment),
    {
      value: [
        { by: 'card', note: null },
        { by: 'cash', note: null },
      ],
    },
    [{ by: 'card' }, { by: 'cash', note: null }],
    true,
  ],
  ['an optional output', note, { value: null }, undefined, true],
  ['a list without its wrapper', z.array(z.int()), [1, 2], [1, 2], true],
  ['a record', z.record(z.string(), z.object({ note })), { a: { note: null } }, { a: {} }, false],
  ['a tuple', z.tuple([z.int(), z.object({ note })]), { value: [1, { note: null }] }, [1, {}], false],
  [
    'a value of any type',
    z.object({ any: z.unknown(), note }),
    { any: { a: null }, note: null },
    { any: { a: null } },
    false,
  ],
])(
  "%s: OpenAI's strict mode takes the request, and the task the answer",
  async (_name, output, answer, draft, strict) => {
    const { model, requests } = await modelServer({ answer });
    expect(output.parse(await llm({ model })({}, agentContext(output)))).toEqual(draft);
    expect(requests[0].body.response_format.json_schema.strict).toBe(strict);
  },
);

test('an apostrophe needs no backslash, and a real backslash before one stays', async () => {
  const { model } = await modelServer({ text: String.raw`{"note": "it\'s in C:\\'a'"}` });
  expect(await llm({ model })({}, agentContext(z.object({ note })))).toEqual({ note: String.raw`it's in C:\'a'` });
});

test('a required field that is null is not made valid', async () => {
  const output = z.object({ amount: z.coerce.number() });
  const { model } = await modelServer({ answer: { amount: null } });
  expect(output.safeParse(await llm({ model })({}, agentContext(output))).success).toBe(false);
});

test.each(['headers', 'body'] as const)(
  "a model that is slow with its %s outlasts fetch's limit, and other requests do not",
  async (before) => {
    // The five minutes, made short.
    const usual = getGlobalDispatcher();
    setGlobalDispatcher(new Agent({ headersTimeout: 100, bodyTimeout: 100 }));
    onTestFinished(() => setGlobalDispatcher(usual));
    const gate = new EventEmitter();
    const { model, baseURL, requests } = await modelServer({
      answer: { amount: 1 },
      wait: { before, until: once(gate, 'open') },
    });
    const answer = llm({ model })({}, agentContext(Refund));
    await expect.poll(() => requests, { timeout: 10_000 }).toHaveLength(1);
    const other = await failureOf(fetch(baseURL, { method: 'POST', body: '{}' }).then((response) => response.text()));
    expect(other.cause.code).toMatch(/_TIMEOUT$/);
    gate.emit('open');
    expect(await answer).toEqual({ amount: 1 });
  },
);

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
