import { optional, source, task } from 'countersign';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Draft, gate, Input } from '../support/refunds.js';
import { served } from '../support/served.js';

const codes = ({ rounds }) => rounds.map(({ problems }) => problems.map(({ code }) => code));

async function reviewed(options, input = {}, prepare = () => {}) {
  const { start, world } = await served(options);
  prepare(world);
  const run = await start(input);
  return { request: await run.asked(), record: await run.get(), world };
}

/** A job whose draft needs one source for each of these functions. */
function withSources(reads) {
  const sources = reads.map((read, i) => [`s${i}`, source({ name: `s${i}`, input: Input, output: z.string(), read })]);
  const needs = Object.fromEntries(sources);
  const agents = { plain: ({ amount }) => ({ amount }) };
  const draft = task({ name: 'write_draft', input: Input, output: Draft, needs, agents });
  return { steps: { ...needs, draft }, review: { checks: { empty: ({ s0 }) => s0 === '' } } };
}

test('the next round sees the problems, and reuses what was not faulted', async () => {
  const revising = ({ amount }, { order, problems }) => ({
    amount: problems[0]?.code === 'too_much' ? order.paid : amount,
  });
  const { record, world } = await reviewed({ draft: { agents: { revising } } }, { amount: 5000 });
  expect(record.rounds.map(({ draft }) => draft.amount)).toEqual([5000, 1000]);
  expect([codes(record), world.reads]).toEqual([[['too_much'], []], 1]);
});

test('a check that names another step has that step run again', async () => {
  const checks = { unread: { when: () => true, step: 'order' } };
  const { record, world } = await reviewed({ review: { checks, maxRounds: 3 } });
  expect([record.rounds.length, world.reads]).toEqual([3, 3]);
});

test('an unfixable problem escalates at once', async () => {
  const { record } = await reviewed({}, {}, (world) => Object.assign(world.order, { shipped: true }));
  expect([record.status, codes(record)]).toEqual(['needs_human', [['shipped']]]);
});

test('a faulty plan is a problem of its round, and none of it runs', async () => {
  const plans = [['read_order', 'guess', 'write_draft'], ['write_draft', 'read_order'], ['read_order'], []];
  const { record, world } = await reviewed({ plan: ({ round }) => plans[round - 1], review: { maxRounds: 4 } });
  expect(codes(record)).toEqual([['unknown_step'], ['no_draft', 'step_out_of_order'], ['no_draft'], ['no_draft']]);
  expect(world.reads).toBe(0);
});

test('a plan may leave out an optional need, which the agent then gets as undefined', async () => {
  const extra = source({ name: 'read_extra', input: Input, output: z.number(), read: () => 7 });
  const agents = { plain: (_input, { extra }) => ({ amount: extra ?? 1 }) };
  const draft = task({ name: 'write_draft', input: Input, output: Draft, needs: { extra: optional(extra) }, agents });
  const drafted = async (plan) => {
    const review = { checks: { empty: ({ draft }) => draft.amount === 0 } };
    const { record } = await reviewed({ steps: { extra, draft }, plan: () => plan, review });
    return record.rounds.map((round) => round.draft);
  };
  expect(await drafted(['write_draft'])).toEqual([{ amount: 1 }]);
  expect(await drafted(['read_extra', 'write_draft'])).toEqual([{ amount: 7 }]);
});

test.each([
  ['throws', () => JSON.parse('')],
  ['returns nothing', () => {}],
  ['changes the draft', ({ draft }) => !Object.assign(draft, { amount: 1 })],
])('a check that %s has not passed the draft', async (_name, broken) => {
  const { request, record } = await reviewed({ review: { checks: { broken } } });
  expect([request.kind, codes(record)]).toEqual(['case', [['review_failed']]]);
});

test('independent steps run side by side', async () => {
  const gates = [gate(), gate()];
  const meeting = (own) => async () => {
    gates[own].open('here');
    return gates[1 - own].opened;
  };
  const { request } = await reviewed(withSources([meeting(0), meeting(1)]));
  expect(request.kind).toBe('confirmation');
});

test.each([
  [600_000, /s\d: .*600002 bytes, over the limit of 262144/],
  [250_000, /s\d returned 250002 bytes .* over the limit of 1048576/],
])('five results of %i bytes fail clearly, without retries', async (bytes, message) => {
  let calls = 0;
  const { request } = await reviewed(withSources(Array(5).fill(() => 'x'.repeat(bytes, calls++))));
  expect([request.kind, request.question, calls]).toEqual(['case', expect.stringMatching(message), 5]);
});
