import { expect, test } from 'vitest';
import { newShop, serve, ticketJob } from './shop.js';

const stages = [{ approvers: ['group:managers'] }, { approvers: ['group:finance'], timeout: '2 hours' }];
const [manager, finance, both] = [['managers'], ['finance'], ['managers', 'finance']].map((groups) => ({ groups }));

test('each stage is asked in turn, nobody counts twice, and an edit or a lapse starts again', async () => {
  const shop = newShop();
  const { ticket } = await serve(ticketJob(shop, { confirm: { stages } }));
  const run = await ticket(100);
  let request = await run.asked();
  const next = async (answer, by, more) => {
    expect(await run.answer(request, answer, by, more)).toMatchObject({ status: 'counted' });
    request = await run.asked(request);
    return request.stage;
  };
  expect(await run.answer(request, 'yes', 'bo', finance)).toMatchObject({ reason: 'not_an_approver' });
  expect(await next('yes', 'ann', both)).toEqual({ number: 2, of: 2, approvedBy: ['ann'] });
  expect(request.timeoutMs).toBe(7_200_000);
  expect(await run.answer(request, 'yes', 'ann', both)).toMatchObject({ reason: 'repeated' });
  expect(await next('edit', 'bo', { ...finance, draft: { order: 'A', amount: 90 } })).toMatchObject({ number: 1 });
  await next('yes', 'ann', manager);
  shop.ledger.push({ order: 'A', amount: 1 });
  expect(await next('yes', 'bo', finance)).toEqual({ number: 1, of: 2, approvedBy: [] });
  await next('yes', 'ann', manager);
  await run.answer(request, 'yes', 'bo', finance);
  expect([(await run.ended()).action.approvedBy, shop.ledger.slice(1)]).toEqual([
    ['ann', 'bo'],
    [{ order: 'A', amount: 90 }],
  ]);

  const rejected = await ticket(5);
  const first = await rejected.asked();
  await rejected.answer(first, 'yes', 'ann', manager);
  await rejected.answer(await rejected.asked(first), 'no', 'bo', finance);
  expect((await rejected.ended()).status).toBe('rejected');
});

test('whoever edits a draft down to one approval cannot give it, and a rule that cannot be met is a case', async () => {
  const shop = newShop();
  const policy = ({ draft }) => (draft.amount > 50 ? { stages: [{ approvers: ['ann'] }, { approvers: ['bo'] }] } : {});
  const { ticket } = await serve(ticketJob(shop, { confirm: { approvers: ['ann', 'bo'], policy } }));
  const run = await ticket(100);
  const first = await run.asked();
  await run.answer(first, 'edit', 'ann', { draft: { order: 'A', amount: 50 } });
  const second = await run.asked(first);
  expect(await run.answer(second, 'yes', 'ann')).toMatchObject({ reason: 'own_edit' });
  await run.answer(second, 'yes', 'bo');
  expect((await run.ended()).status).toBe('completed');

  const quorum = await serve(
    ticketJob(newShop(), { confirm: { approvers: ['ann', 'bo'], quorum: 2, policy: () => ({ quorum: 1 }) } }),
  );
  const fixed = await quorum.ticket(500);
  const failed = await fixed.asked();
  await fixed.answer(failed, 'edit', 'ann', { draft: { order: 'A', amount: 50 } });
  expect(await fixed.answer(await fixed.asked(failed), 'yes', 'ann')).toMatchObject({ reason: 'own_edit' });

  const impossible = await ticket(60, { requester: 'bo' });
  expect((await impossible.asked()).kind).toBe('case');
  expect((await impossible.get()).rounds.at(-1).problems).toMatchObject([{ code: 'cannot_be_approved' }]);
});

test("a changed hash of evidence lapses an approval, and a changed address doesn't", async () => {
  const shop = newShop();
  let [sha256, reads] = ['a'.repeat(64), 0];
  const evidence = () => ({ label: 'Invoice', url: `https://files.example/1?token=${reads++}`, sha256 });
  const { ticket } = await serve(ticketJob(shop, { balance: { evidence } }));
  const run = await ticket(10);
  const request = await run.asked();
  expect(await run.get()).toMatchObject({ evidence: ['Invoice'], links: [{ url: 'https://files.example/1?token=0' }] });
  sha256 = 'B'.repeat(64);
  await run.answer(request, 'yes');
  const again = await run.asked(request);
  expect([again.reason, shop.ledger]).toEqual([expect.stringContaining('Invoice is now "bbb'), []]);
  await run.answer(again, 'yes');
  expect((await run.ended()).status).toBe('completed');
});

test('every stage is told of an override, and a change in one of two links with one label lapses the approval', async () => {
  const shop = newShop();
  const link = (letter) => ({ label: 'Invoice', url: 'https://files.example/', sha256: letter.repeat(64) });
  const links = [link('a'), link('b')];
  const options = { confirm: { stages }, cases: { overridable: ['too_much'] }, balance: { evidence: () => links } };
  const run = await (await serve(ticketJob(shop, options))).ticket(200);
  const failed = await run.asked();
  await run.answer(failed, 'override', 'cy', { ...manager, note: 'Goodwill.' });
  const first = await run.asked(failed);
  await run.answer(first, 'yes', 'ann', manager);
  const second = await run.asked(first);
  expect([first.reason, second.reason]).toEqual(Array(2).fill('cy overrode too_much: Goodwill.'));

  links[0] = link('c');
  await run.answer(second, 'yes', 'bo', finance);
  expect([(await run.asked(second)).reason, shop.ledger]).toEqual([expect.stringContaining('is now "ccc'), []]);
});
