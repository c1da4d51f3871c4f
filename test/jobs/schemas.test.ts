import { expect, test } from 'vitest';
import { z } from 'zod';
import { Draft, Input, paid } from '../support/refunds.js';
import { served } from '../support/served.js';

const AUTO = { policy: () => 'auto', approvers: ['lead'] };

test('a value is converted once, and an agent earns nothing by an edit laid over its draft', async () => {
  const output = Draft.extend({ amount: z.number().transform((dollars) => dollars * 100) });
  const { start, world, client, name } = await served({ draft: { output } });
  const run = await start({ amount: 5 });
  const first = await run.asked();
  await run.answer(first, 'edit', 'lead', { draft: { amount: 500, memo: 'Broken' } });
  const second = await run.asked(first);
  await run.answer(second, 'send_back');
  await run.answer(await run.asked(second), 'yes');
  await run.result();
  expect(world.ledger).toMatchObject([{ amount: 500, memo: 'Broken' }]);

  // A later outcome shows that the earlier ones have reached the memory.
  await (await start({ orderId: 'O-2', amount: 5 })).asked();
  const stats = async () => (await client.stats(name))[0]?.tasks.find(({ task }) => task === 'write_draft')?.agents;
  await expect.poll(stats, { timeout: 60_000 }).toMatchObject([{ attempts: 2, successes: 1 }]);
});

test('a refinement that is deployed while a draft waits makes a case that names the field', async () => {
  const { start, world, startWorker } = await served();
  const run = await start();
  const asked = await run.asked();
  await startWorker({ draft: { output: Draft.refine(({ amount }) => amount <= 50, { path: ['amount'] }) } });
  await run.answer(asked, 'yes');
  const { rounds } = await run.until(({ status }) => status === 'needs_human');
  expect(rounds.at(-1).problems).toMatchObject([{ code: 'job_changed', message: expect.stringContaining('amount') }]);
  expect(paid(world)).toEqual([]);
});

test("schemas may wait, and a step's input may become what JSON cannot hold", async () => {
  const waits = async () => true;
  const input = Input.extend({ amount: z.coerce.bigint() }).refine(waits);
  const agents = { plain: ({ amount }) => ({ amount: Number(amount * 2n) }) };
  const draft = { input, output: Draft.refine(waits), agents };
  const { start, world } = await served({ input: Input.refine(waits), draft, confirm: AUTO });
  await (await start()).result();
  expect(paid(world)).toEqual([200]);
});

test.each([
  [Draft.transform(() => new Date()), "The schema's result holds a value of type Date"],
  [Draft.refine(({ absent }) => absent.length > 0), 'The schema threw'],
])("a schema's own fault makes a case, and is not an agent's (%#)", async (output, message) => {
  const plain = ({ amount }) => ({ amount });
  const { start } = await served({ draft: { output, agents: { plain, other: plain } } });
  const { rounds } = await (await start()).until(({ status }) => status === 'needs_human');
  expect(rounds[0].tasks.at(-1).attempts).toMatchObject([{ result: 'invalid_input' }]);
  expect(rounds[0].problems).toMatchObject([{ message: expect.stringContaining(message) }]);
});
