import { expect, test } from 'vitest';
import { digest, newKey, publicPartOf, signerOf } from '../../client/signing/signatures.js';
import { payloadOf, shownOf } from '../../workflows/core/approval/signed.js';
import { newShop, serve, ticketJob } from './shop.js';

const key = await newKey();
const publicKeys = [publicPartOf(key)];

async function signed(run, request, answer, by, withKey = key) {
  const payload = payloadOf(
    { namespace: 'default', runId: run.runId },
    { requestId: request.id, answer, by },
    shownOf(await run.get(), digest),
    new Date().toISOString(),
    digest,
  );
  return { signature: await (await signerOf(withKey))(payload) };
}

test('a worker that knows a key counts only what that key has signed, and nothing else spends an attempt', async () => {
  const shop = newShop();
  const { ticket } = await serve(ticketJob(shop), { publicKeys });
  const [run, other] = [await ticket(100), await ticket(100)];
  const request = await run.asked();
  const verdicts = [
    await run.answer(request, 'yes'),
    await run.answer(request, 'perhaps'),
    await run.answer(request, 'yes', 'lead', await signed(run, request, 'yes', 'lead', await newKey())),
    await run.answer(request, 'yes', 'lead', await signed(other, request, 'yes', 'lead')),
    await run.answer(request, 'yes', 'lead', await signed(run, request, 'no', 'lead')),
    await run.answer(request, 'yes', 'director', await signed(run, request, 'yes', 'lead')),
  ];
  expect([verdicts.map(({ reason }) => reason), (await run.asked()).attempts.length, shop.ledger]).toEqual([
    Array(6).fill('unsigned'),
    1,
    [],
  ]);
  await run.answer(request, 'yes', 'lead', await signed(run, request, 'yes', 'lead'));
  expect([(await run.ended()).answers.at(-1).signed, shop.ledger.length]).toEqual([true, 1]);
});

test('a vote that was counted before the key was set is asked for again', async () => {
  const shop = newShop();
  const refund = ticketJob(shop, { confirm: { quorum: 2 } });
  const { ticket, deploy } = await serve(refund);
  const run = await ticket(100);
  const request = await run.asked();
  await run.answer(request, 'yes', 'ann');
  await deploy(refund, { publicKeys });
  expect(await run.answer(request, 'yes', 'bo')).toMatchObject({ reason: 'unsigned' });
  await run.answer(request, 'yes', 'bo', await signed(run, request, 'yes', 'bo'));
  const again = await run.asked(request);
  expect([again.reason, shop.ledger]).toEqual([expect.stringContaining('not signed'), []]);
  for (const by of ['ann', 'bo']) await run.answer(again, 'yes', by, await signed(run, again, 'yes', by));
  expect((await run.ended()).status).toBe('completed');
});
