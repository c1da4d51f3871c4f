import { connect } from 'countersign/client';
import { expect, test, vi } from 'vitest';
import { codec } from '../../examples/encryption/codec.js';
import { paid } from '../support/refunds.js';
import { served } from '../support/served.js';
import { placeApart } from '../support/server.js';

vi.hoisted(() => vi.stubEnv('PAYLOAD_KEY', Buffer.alloc(32, 7).toString('base64')));

/** All the text in the run's history and in its review's. */
async function storedText({ temporal }, runId) {
  const histories = await Promise.all(
    [runId, `review-1:${runId}`].map((id) => temporal.workflow.getHandle(id).fetchHistory()),
  );
  const textOf = (part) =>
    part instanceof Uint8Array
      ? Buffer.from(part).toString()
      : part && typeof part === 'object'
        ? Object.values(part).map(textOf).join(' ')
        : String(part);
  return textOf(histories);
}

function failingOnce(message) {
  let failed = false;
  return ({ amount }) => {
    if (failed) return { amount, memo: 'private memo' };
    failed = true;
    throw new Error(message);
  };
}

test("secrets in an error's text stay out of the history", async () => {
  vi.stubEnv('SHOP_API_KEY', 'sk-very-secret-value');
  const leaky = failingOnce('Refused sk-very-secret-value at https://shop:hunter2pass@shop.example/?token=abc123def');
  const { start, client } = await served({ draft: { agents: { leaky } } });
  const run = await start();
  await run.asked();
  const text = await storedText(client, run.runId);
  expect(text).toContain('Refused [hidden]');
  expect(text).not.toMatch(/very-secret|hunter2pass|abc123def/);
});

let place;

test.each([false, true])('a codec covers drafts, answers and errors (quick: %s)', async (quick) => {
  const draft = { quick, agents: { writer: failingOnce('private error') } };
  place ??= await placeApart();
  const { start, client, world, name } = await served({ draft }, { ...place, codec });
  const run = await start({}, { requester: 'private-agent' });
  const request = await run.asked();
  await expect
    .poll(async () => (await client.pending({ job: name })).items, { timeout: 30_000 })
    .toMatchObject([{ question: 'Refund 100?' }]);
  const keyless = await connect(place);
  const blind = { runId: run.runId, requestId: request.id, answer: 'no', by: 'lead' };
  await expect(keyless.answer(blind)).rejects.toThrow('COUNTERSIGN_CODEC');
  await run.answer(request, 'yes', 'private-lead');
  expect(JSON.stringify(await run.result())).toMatch(/private error.*private memo/);
  expect(paid(world)).toEqual([100]);
  expect(await storedText(client, run.runId)).not.toMatch(/private|Refund 100/);
  await expect(keyless.get(run.runId)).rejects.toThrow('COUNTERSIGN_CODEC');
  await keyless.close();
});
