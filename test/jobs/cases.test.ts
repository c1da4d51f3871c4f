import { expect, test } from 'vitest';
import { paid } from '../support/refunds.js';
import { served } from '../support/served.js';

const TOO_MUCH = { amount: 5000 };

test('nobody is asked to confirm a draft that fails its schema', async () => {
  const { start, world } = await served({ draft: { agents: { wordy: () => ({ amount: 'ten' }) } } });
  const run = await start();
  expect(await run.asked()).toMatchObject({ kind: 'case', question: expect.stringMatching(/wordy.*amount/) });
  expect(world.notices.filter(({ request }) => request.kind === 'confirmation')).toEqual([]);
});

test('an invalid edit gets a field error, and the request stays open', async () => {
  const { start, world } = await served();
  const run = await start();
  const request = await run.asked();
  const edit = (draft) => run.answer(request, 'edit', 'lead', { draft });
  expect(await edit({ amount: -5 })).toMatchObject({ reason: 'invalid_edit', fields: [{ path: 'amount' }] });
  expect(await edit(TOO_MUCH)).toMatchObject({
    reason: 'invalid_edit',
    message: 'The edit was not accepted. Too much.',
    fields: [{ message: expect.stringContaining('too_much') }],
  });
  await run.answer(request, 'yes');
  await run.result();
  expect(paid(world)).toEqual([100]);
});

test('a send-back reaches the agent with its note, and does not undo an edit', async () => {
  const agents = { writer: ({ amount }, { notes }) => ({ amount, memo: notes.join() }) };
  const { start, world } = await served({ draft: { agents } });
  const run = await start();
  const first = await run.asked();
  await run.answer(first, 'edit', 'lead', { draft: { amount: 70, memo: '' } });
  const second = await run.asked(first);
  await run.answer(second, 'send back', 'lead', { note: 'Say why' });
  await run.answer(await run.asked(second), 'yes');
  expect((await run.result()).rounds.map(({ origin }) => origin)).toEqual(['agents', 'edit', 'agents']);
  expect(world.ledger).toMatchObject([{ amount: 70, memo: 'Say why' }]);
});

test('a send-back says which edits it keeps, and can drop them', async () => {
  const agents = { writer: ({ amount }, { notes }) => ({ amount: Number(notes.at(-1) ?? amount) }) };
  const { start, world } = await served({ draft: { agents } });
  const run = await start();
  const first = await run.asked();
  await run.answer(first, 'edit', 'lead', { draft: { amount: 90 } });
  const second = await run.asked(first);
  expect((await run.answer(second, 'send_back', 'lead', { note: '80' })).message).toContain('edited (amount)');
  const third = await run.asked(second);
  expect(third).toMatchObject({ question: 'Refund 90?', edited: [['amount']] });
  const dropped = await run.answer(third, 'send_back', 'lead', { note: '70', dropEdits: true });
  expect(dropped.message).toBe('Counted: sent back.');
  const fourth = await run.asked(third);
  expect(fourth.edited).toBeUndefined();
  await run.answer(fourth, 'yes');
  await run.result();
  expect(paid(world)).toEqual([70]);
});

test('edits, send-backs and granted rounds share one limit', async () => {
  const { start } = await served({ confirm: { maxRevisions: 2 } });
  const run = await start();
  const first = await run.asked();
  expect(await run.answer(first, 'send_back', 'lead', { rounds: 3 })).toMatchObject({ reason: 'not_allowed' });
  await run.answer(first, 'send_back');
  const second = await run.asked(first);
  await run.answer(second, 'edit', 'lead', { draft: { amount: 1 } });
  const third = await run.asked(second);
  expect(third.allowed).toEqual(['approve', 'reject', 'comment']);
  expect(await run.answer(third, 'edit', 'lead', { draft: { amount: 2 } })).toMatchObject({ reason: 'not_allowed' });
});

test('a case is listed with its rounds, and a fixed draft is still confirmed', async () => {
  const { start, world, client, name } = await served();
  const run = await start(TOO_MUCH);
  const request = await run.asked();
  const problems = [{ code: 'too_much', step: 'write_draft' }];
  expect(await run.get()).toMatchObject({
    status: 'needs_human',
    evidence: ['order:O-1'],
    rounds: [{ problems }, { problems }],
  });
  await expect
    .poll(async () => (await client.pending({ job: name, kind: 'case' })).items, { timeout: 30_000 })
    .toMatchObject([{ id: request.id, runId: run.runId, expiresAt: expect.any(String) }]);
  expect(await run.answer(request, 'override', 'lead', { note: 'Goodwill' })).toMatchObject({ reason: 'not_allowed' });
  await run.answer(request, 'edit', 'lead', { draft: { amount: 1000 } });
  const confirmation = await run.asked(request);
  expect([confirmation.kind, paid(world)]).toEqual(['confirmation', []]);
  await run.answer(confirmation, 'yes');
  await run.result();
  expect(paid(world)).toEqual([1000]);
});

test('a failed check can be overridden where the job allows it, with a reason', async () => {
  const { start, world } = await served({ cases: { overridable: ['too_much'] } });
  const run = await start(TOO_MUCH);
  const request = await run.asked();
  expect(await run.answer(request, 'override')).toMatchObject({ reason: 'reason_required' });
  await run.answer(request, 'override', 'lead', { note: 'Goodwill' });
  const confirmation = await run.asked(request);
  expect(confirmation.reason).toBe('lead overrode too_much: Goodwill');
  await run.answer(confirmation, 'yes');
  await run.result();
  expect(paid(world)).toEqual([5000]);
});

test('a task whose agents all failed is a case that can be retried', async () => {
  let down = true;
  const agents = { only: ({ amount }) => (down ? Promise.reject(new Error('Down.')) : { amount }) };
  const { start } = await served({ draft: { agents, maxAttempts: 1 } });
  const run = await start();
  const request = await run.asked();
  expect(request).toMatchObject({ kind: 'case', question: 'Every agent of "write_draft" failed. only: Down.' });
  down = false;
  await run.answer(request, 'retry');
  expect(await run.asked(request)).toMatchObject({ kind: 'confirmation' });
});

test('a rejection ends the run with its reason', async () => {
  const { start, world } = await served();
  const run = await start();
  const request = await run.asked();
  expect(await run.answer(request, 'comment', 'other', { note: 'Looks odd' })).toMatchObject({ status: 'counted' });
  await run.answer(request, 'No', 'lead', { note: 'Fraud' });
  expect(await run.result()).toMatchObject({ status: 'rejected', reason: 'Rejected by lead: Fraud' });
  expect(paid(world)).toEqual([]);
});

test('a draft that is sent back goes to another agent', async () => {
  const signing =
    (memo) =>
    ({ amount }) => ({ amount, memo });
  const { start } = await served({ draft: { agents: { first: signing('first'), second: signing('second') } } });
  const run = await start();
  const request = await run.asked();
  await run.answer(request, 'send_back');
  await run.asked(request);
  expect((await run.get()).rounds.map(({ draft }) => draft.memo)).toEqual(['first', 'second']);
});

test('a case whose source could not be read offers no edit', async () => {
  const { start, world } = await served();
  world.order = 'garbled';
  expect((await (await start()).asked()).allowed).toEqual(['reject', 'comment', 'send_back', 'retry']);
});
