import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { resolveTemporal } from '../../worker/dev-server/resolve-temporal.js';
import { eventsOf } from '../support/history.js';
import { gate, openRequest, paid } from '../support/refunds.js';
import { served } from '../support/served.js';
import { temporalAddress } from '../support/server.js';

const people = (count, prefix) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

test('an approved run acts once, and its record says who was asked and who answered', async () => {
  const { start, world } = await served();
  const run = await start({}, { requester: ' Support-Agent ' });
  const request = await run.asked();
  expect(paid(world)).toEqual([]);
  expect(await run.answer(request, ' Ｙ ', ' Lead', { note: 'fine' })).toMatchObject({ status: 'counted' });
  expect(await run.result()).toMatchObject({
    status: 'completed',
    requester: 'support-agent',
    evidence: ['order:O-1'],
    requests: [{ question: 'Refund 100?', decidedBy: ['lead'], notices: [{ event: 'asked', status: 'sent' }] }],
    answers: [{ by: 'lead', channel: 'client', note: 'fine', decision: 'approve' }],
    action: { outcome: 'done', approvedBy: ['lead'] },
  });
  expect(paid(world)).toEqual([100]);
});

test.each([
  ['20 approvals', 20, 0],
  ['10 approvals and 10 rejections', 10, 10],
])('%s at once make one decision, which the others are told', async (_name, yes, no) => {
  const { start, world } = await served();
  const run = await start();
  const request = await run.asked();
  const senders = [...people(no, 'no-'), ...people(yes, 'yes-')];
  const verdicts = await Promise.all(senders.map((by) => run.answer(request, by.split('-')[0], by)));
  await run.result();
  const winners = senders.filter((_by, index) => verdicts[index].status === 'counted');
  expect(winners).toHaveLength(1);
  const approved = winners[0].startsWith('yes');
  expect(paid(world)).toEqual(approved ? [100] : []);
  const told = { status: 'already_decided', decision: approved ? 'approve' : 'reject', by: winners };
  expect(verdicts.filter(({ status }) => status !== 'counted')).toEqual(Array(19).fill(expect.objectContaining(told)));
});

test('an approval of a replaced draft is stale, and spends nothing', async () => {
  const { start, world } = await served();
  const run = await start();
  const first = await run.asked();
  await run.answer(first, 'edit', 'editor', { draft: { amount: 900 } });
  const second = await run.asked(first);
  expect(await run.answer(first, 'yes')).toMatchObject({ status: 'refused', reason: 'stale' });
  expect(openRequest(await run.get()).attempts).toEqual(second.attempts);
  expect(paid(world)).toEqual([]);
  await run.answer(second, 'yes');
  await run.result();
  expect(paid(world)).toEqual([900]);
});

test('an approval counts while its notice is still being sent', async () => {
  const [sending, slow] = [gate(), gate()];
  const notifier = (notice) => {
    sending.open(notice.request);
    return slow.opened;
  };
  const { start, world } = await served({ notify: [notifier] });
  const run = await start();
  expect(await run.answer(await sending.opened, 'yes')).toMatchObject({ status: 'counted' });
  await run.until(({ status }) => status === 'completed');
  expect(paid(world)).toEqual([100]);
  slow.open();
});

test('an approval that comes during the review is refused, and not saved for later', async () => {
  const drafting = gate();
  const agents = { slow: ({ amount }) => drafting.opened.then(() => ({ amount })) };
  const { start, world } = await served({ draft: { agents } });
  const run = await start();
  expect(await run.answer({ id: 'abcdefgh' }, 'yes')).toMatchObject({ status: 'refused', reason: 'no_open_request' });
  drafting.open();
  expect(await run.asked()).toMatchObject({ votes: [], attempts: [{ attempt: 1 }] });
  expect(paid(world)).toEqual([]);
});

test('the requester cannot approve, unless the job allows it', async () => {
  const strict = await served();
  const run = await strict.start({}, { requester: 'agent' });
  const request = await run.asked();
  expect(await run.answer(request, 'yes', 'AGENT ')).toMatchObject({ reason: 'own_request' });
  await run.handle.signal('countersign.answer', { requestId: request.id, answer: 'yes', by: 'ａgent' });
  const { answers } = await run.get();
  expect(answers.map(({ channel, verdict }) => [channel, verdict.reason])).toEqual([
    ['client', 'own_request'],
    ['signal', 'own_request'],
  ]);
  expect(paid(strict.world)).toEqual([]);

  const lenient = await served({ confirm: { requesterMayApprove: true } });
  const own = await lenient.start({}, { requester: 'lead' });
  expect(await own.approve()).toMatchObject({ status: 'counted' });
});

test('a quorum counts people, not channels, and an edit voids the votes', async () => {
  const { start, world } = await served({ confirm: { approvers: ['group:finance'], quorum: 2 } });
  const finance = { groups: ['Finance'] };
  const run = await start();
  const first = await run.asked();
  expect(await run.answer(first, 'yes', 'outsider')).toMatchObject({ reason: 'not_an_approver' });
  await run.answer(first, 'yes', 'one', finance);
  expect(await run.answer(first, 'yes', 'One', { ...finance, channel: 'slack' })).toMatchObject({ reason: 'repeated' });
  await run.answer(first, 'edit', 'two', { ...finance, draft: { amount: 50 } });
  const second = await run.asked(first);
  expect(await run.answer(second, 'yes', 'two', finance)).toMatchObject({ message: 'Counted: 1 of 2 approvals.' });
  expect(paid(world)).toEqual([]);
  await run.answer(second, 'yes', 'one', finance);
  expect((await run.result()).action.approvedBy).toEqual(['two', 'one']);
  expect(paid(world)).toEqual([50]);
});

test("Temporal's own command can answer, with the signal that the Web UI shows", async () => {
  const { start, world } = await served();
  const run = await start();
  await run.asked();
  const { currentDetails } = await run.handle.query('__temporal_workflow_metadata');
  const input = /^ {4}(\{.*\})$/m.exec(currentDetails)[1].replace('YOUR NAME', 'lead');
  const flags = ['--address', temporalAddress(), '-w', run.runId, '--name', 'countersign.answer', '--input', input];
  await promisify(execFile)(await resolveTemporal(), ['workflow', 'signal', ...flags]);
  await run.result();
  expect(paid(world)).toEqual([100]);
});

test('junk signals spend nothing, add nothing of the run’s own to its history, and a real answer still works', async () => {
  const { start, world } = await served({ confirm: { approvers: ['lead'] }, notify: [] });
  const run = await start();
  const request = await run.asked();
  // Temporal itself writes each signal, and the workflow tasks that deliver them.
  const ownEvents = async () =>
    (await eventsOf(run.handle)).filter((kind) => !/^workflow(Task|ExecutionSignaled)/.test(kind));
  const before = await ownEvents();
  const junk = [null, 'yes', [], { requestId: request.id }, { requestId: request.id, answer: 'eh', by: 'passer-by' }];
  for (let batch = 0; batch < 15; batch++) {
    await Promise.all(Array.from({ length: 20 }, (_, i) => run.handle.signal('countersign.answer', junk[i % 5])));
  }
  await run.until(({ moreRefusals }) => moreRefusals === 200);
  expect(await ownEvents()).toEqual(before);

  await run.answer(request, 'yes');
  const record = await run.result();
  expect(record).toMatchObject({ moreRefusals: 200, requests: [{ attempts: [{ reason: 'answered' }] }] });
  expect(record.answers).toHaveLength(101);
  expect(paid(world)).toEqual([100]);
});
