import { source, task } from 'countersign';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Draft, Input, paid } from '../support/refunds.js';
import { served } from '../support/served.js';

const plain = ({ amount }) => ({ amount });
const read = (name, value) => source({ name, input: Input, output: z.json(), read: () => value });

/** The job with its steps written out, so that a deploy can change any of them. */
function version({
  orderName = 'read_order',
  draftName = 'write_draft',
  extra = {},
  agents = { plain },
  output = Draft,
  checks = {},
} = {}) {
  const order = read(orderName, { paid: 1000, shipped: false });
  const draft = task({ name: draftName, input: Input, output, needs: { order }, agents });
  const too_much = ({ order, draft }) => draft.amount > order.paid;
  return { steps: { order, ...extra, draft }, review: { checks: { too_much, ...checks } } };
}

const rule = { rule: read('read_rule', 'R-1') };

async function approvedAfterDeploy(before, after) {
  const { start, world, startWorker } = await served(version(before));
  const run = await start();
  const request = await run.asked();
  await startWorker(version(after));
  await run.answer(request, 'yes');
  return { run, request, world };
}

test.each([
  ['gains a step', {}, { extra: rule }],
  ['renames its draft step', {}, { draftName: 'compose' }],
  ['gains an agent', {}, { agents: { other: plain, plain } }],
  ['loses an agent', { agents: { plain, other: plain } }, { agents: { other: plain } }],
  ['renames an agent', {}, { agents: { renamed: plain } }],
  ['adds an optional field to the draft', {}, { output: Draft.extend({ tag: z.string().optional() }) }],
])('a waiting run finishes after its job %s', async (_name, before, after) => {
  const { run, world } = await approvedAfterDeploy(before, after);
  expect((await run.result()).status).toBe('completed');
  expect(paid(world)).toEqual([100]);
});

test.each([
  ['loses a source', { extra: rule }, {}, 'no longer has the step "read_rule"'],
  ['renames a source', {}, { orderName: 'fetch_order' }, 'no longer has the step "read_order"'],
  [
    'gains a step that a check needs',
    {},
    { extra: rule, checks: { no_rule: ({ rule }) => !rule } },
    'needs the step "read_rule"',
  ],
  [
    'gives the draft a field with a default',
    {},
    { output: Draft.extend({ fee: z.int().default(5) }) },
    'schema has changed',
  ],
])(
  'a waiting run becomes a case after its job %s, and a retry follows the new job',
  async (_name, before, after, why) => {
    const { run, request, world } = await approvedAfterDeploy(before, after);
    const waiting = await run.asked(request);
    expect([waiting.kind, waiting.question, paid(world)]).toEqual(['case', expect.stringContaining(why), []]);
    await run.answer(waiting, 'retry');
    await run.answer(await run.asked(waiting), 'yes');
    await run.result();
    expect(paid(world)).toEqual([100]);
  },
);
