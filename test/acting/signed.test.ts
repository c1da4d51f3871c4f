import { ActionRefused } from 'countersign';
import { testRun } from 'countersign/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { examine } from '../../worker/cli/set-up/doctor.js';
import { countersign, jsonLines } from '../cli/command.js';
import { temporalAddress } from '../support/server.js';
import { newSigner } from '../support/signing.js';
import { newShop, serve, ticketJob } from './shop.js';

const inbox = newSigner();
const publicKeys = [inbox.publicKey];

const modeOf = async (job) =>
  (await examine({ address: temporalAddress() }, [job])).find(
    ({ check, message }) => check === 'signing' && message.startsWith(job),
  );

async function verify(records, keys, ...options) {
  const args = ['audit', '--verify', '-', '--json', ...keys.flatMap((key) => ['--key', key]), ...options];
  // As files that were saved on Windows, and then joined.
  const input = records.map((record) => `\ufeff${JSON.stringify(record)}\r\n`).join('');
  const { code, stdout } = await countersign([...args, '--address', '127.0.0.1:1'], { input });
  const findings = jsonLines(stdout);
  return { code, totals: findings.pop(), findings };
}

test('a worker that knows a key counts only what that key has signed, and nothing else spends an attempt', async () => {
  const shop = newShop();
  const { ticket } = await serve(ticketJob(shop), { publicKeys });
  const [run, other] = [await ticket(100), await ticket(100)];
  const [request] = await Promise.all([run.asked(), other.asked()]);
  const record = await run.get();
  const yes = { answer: 'yes', by: 'lead' };
  const signedFor = async (...about) => ({ signature: await inbox.signFor(...about) });
  const verdicts = [
    await run.answer(request, 'yes'),
    await run.answer(request, 'perhaps'),
    await run.answer(request, 'yes', 'lead', { signature: 'a.b.c' }),
    await newSigner().answer(run, request, 'yes'),
    await run.answer(request, 'yes', 'lead', await inbox.sign(other, request, 'yes')),
    await run.answer(request, 'yes', 'lead', await inbox.sign(run, request, 'no')),
    await run.answer(request, 'yes', 'director', await inbox.sign(run, request, 'yes')),
    await run.answer(request, 'yes', 'lead', { ...(await inbox.sign(run, request, 'yes')), groups: ['finance'] }),
    await run.answer(
      request,
      'yes',
      'lead',
      await signedFor({ ...record, draft: { order: 'A', amount: 1 } }, request, yes),
    ),
    await run.answer(request, 'yes', 'lead', await signedFor({ ...record, facts: { left: 999 } }, request, yes)),
    await run.answer(request, 'yes', 'lead', await signedFor(record, request, yes, { namespace: 'staging' })),
  ];
  expect([verdicts.map(({ reason }) => reason), (await run.asked()).attempts.length, shop.ledger]).toEqual([
    Array(11).fill('unsigned'),
    1,
    [],
  ]);
  await inbox.answer(run, request, 'yes');
  expect([(await run.ended()).answers.at(-1).signed, shop.ledger.length]).toEqual([true, 1]);
  expect(await modeOf(shop.id)).toMatchObject({
    status: 'ok',
    message: expect.stringMatching(/signed with [\w-]{8}\.$/),
  });
});

test('a key is set and then rotated while runs wait, and the export verifies with both', async () => {
  const shop = newShop(1000);
  const refund = ticketJob(shop, { confirm: { quorum: 2 }, lock: false });
  const { ticket, deploy } = await serve(refund);
  const [plain, early, across, late] = await Promise.all(['P', 'E', 'A', 'L'].map((order) => ticket(100, { order })));
  const [toPlain, toEarly, toAcross, toLate] = await Promise.all(
    [plain, early, across, late].map((run) => run.asked()),
  );
  for (const by of ['ann', 'bo']) await plain.answer(toPlain, 'yes', by);
  await plain.ended();
  await early.answer(toEarly, 'yes', 'ann');
  expect(await modeOf(shop.id)).toMatchObject({
    status: 'warn',
    message: expect.stringContaining('takes plain signals'),
  });

  await deploy(refund, { publicKeys });
  expect(await early.answer(toEarly, 'yes', 'bo')).toMatchObject({ reason: 'unsigned' });
  await inbox.answer(early, toEarly, 'yes', 'bo');
  const again = await early.asked(toEarly);
  expect([again.reason, shop.ledger.length]).toEqual([expect.stringContaining('not signed'), 1]);
  for (const by of ['ann', 'bo']) await inbox.answer(early, again, 'yes', by);
  await early.ended();
  await inbox.answer(across, toAcross, 'yes', 'ann');

  const next = newSigner();
  await deploy(refund, { publicKeys: [inbox.publicKey, next.publicKey] });
  await next.answer(across, toAcross, 'yes', 'bo');
  await across.ended();

  await deploy(refund, { publicKeys: [next.publicKey] });
  expect(await inbox.answer(late, toLate, 'yes', 'ann')).toMatchObject({ reason: 'unsigned' });
  for (const by of ['ann', 'bo']) await next.answer(late, toLate, 'yes', by);
  await late.ended();
  expect(shop.ledger.map(({ order }) => order)).toEqual(['P', 'E', 'A', 'L']);

  const records = await Promise.all([plain, early, across, late].map((run) => run.get()));
  const both = [inbox.publicKey, next.publicKey];
  expect(await verify(records, both, '--allow-unsigned')).toMatchObject({
    code: 0,
    totals: { signed: 3, unsigned: 1 },
  });
  const { code, findings } = await verify(records, [next.publicKey]);
  expect([code, findings.map(({ runId }) => runId)]).toEqual([1, [plain, early, across].map(({ runId }) => runId)]);
});

test('an override, stages, several actions and an undo go through signed, and any change to their export is named', async () => {
  const shop = newShop();
  const effects = [];
  const actions = {
    pay: { run: () => void effects.push('pay'), undo: () => void effects.push('-pay') },
    mail: { run: () => Promise.reject(new ActionRefused('No address.')) },
  };
  const confirm = { stages: [{ approvers: ['ann', 'bo'], quorum: 2 }, { approvers: ['group:finance'] }] };
  const cases = { approvers: ['lead'], overridable: ['too_much'] };
  const { ticket } = await serve(ticketJob(shop, { actions, confirm, cases }), { publicKeys });
  const run = await ticket(500);
  let request = await run.asked();
  await inbox.answer(run, request, 'override', 'lead', { note: 'Agreed by phone.' });
  request = await run.asked(request);
  for (const by of ['ann', 'bo']) await inbox.answer(run, request, 'approve', by);
  request = await run.asked(request);
  await inbox.answer(run, request, 'approve', 'cy', { groups: ['finance'] });
  request = await run.asked(request);
  expect(await run.answer(request, 'undo')).toMatchObject({ reason: 'unsigned' });
  await inbox.answer(run, request, 'undo');
  const record = await run.ended();
  expect([record.status, effects]).toEqual(['undone', ['pay', '-pay']]);

  const replaced = (from, to) => JSON.parse(JSON.stringify(record).replaceAll(from, to));
  const without = (isGone) => {
    const copy = structuredClone(record);
    const gone = copy.answers.filter(isGone).map(({ by }) => by);
    const left = (names) => names.filter((name) => !gone.includes(name));
    copy.answers = copy.answers.filter((answer) => !isGone(answer));
    for (const call of [...copy.earlierActions, copy.action]) call.approvedBy = left(call.approvedBy);
    copy.requests = copy.requests
      .map((one) => ({ ...one, decidedBy: left(one.decidedBy), quorum: left(one.decidedBy).length }))
      .filter(({ quorum }) => quorum > 0);
    return copy;
  };
  const changes = [
    [replaced('"amount":500', '"amount":5'), /another draft/],
    [{ ...record, draft: { order: 'A', amount: 5 } }, /draft that it acted on/],
    [replaced('Refund 500?', 'Refund 5?'), /another request/],
    [replaced('"cy"', '"di"'), /another name/],
    [{ ...record, action: { ...record.action, approvedBy: ['di'] } }, /other people/],
    [replaced('"undo","by"', '"skip","by"'), /another decision/],
    [replaced('Agreed by phone.', 'Agreed in writing.'), /another note/],
    [replaced('/T-1', '/T-2'), /another run/],
    [without(({ by }) => by === 'bo'), /another request/],
    [without(({ by }) => by === 'cy'), /every stage/],
    [without(({ decision }) => decision === 'undo'), /nobody said to/],
    [
      { ...record, answers: record.answers.map((answer) => ({ ...answer, signed: false, signature: undefined })) },
      /unsigned answer/,
    ],
    [{ ...record, requests: record.requests.map((one) => ({ ...one, votes: ['di'] })) }, /does not follow/],
    [replaced(record.earlierActions[0].startedAt, record.endedAt), /another time on the approval of line 1/],
    [{ runId: record.runId, unread: 'No worker.' }, /unread/],
  ];
  const { code, findings, totals } = await verify([record, ...changes.map(([changed]) => changed)], publicKeys);
  expect(findings.map(({ line, runId, faults }) => [line, runId, faults.join(' ')])).toEqual(
    changes.map(([{ runId }, fault], index) => [index + 2, runId, expect.stringMatching(fault)]),
  );
  expect([code, totals.signed, totals.note]).toEqual([1, 1, expect.stringContaining('deleted')]);
});

test('where an automatic run has changed what its policy read, a person signs before it goes on', async () => {
  const shop = newShop();
  const policy = ({ left }) => (left > 50 ? 'auto' : {});
  const actions = { pay: { run: shop.pay }, mail: { run: () => 'sent' } };
  const { ticket } = await serve(ticketJob(shop, { actions, confirm: { approvers: ['lead'], policy } }), {
    publicKeys,
  });
  const small = await (await ticket(10)).ended();
  const large = await ticket(100);
  await inbox.answer(large, await large.asked(), 'retry');
  const records = [small, await large.ended()];
  expect([records.map(({ status }) => status), shop.ledger.length]).toEqual([['completed', 'completed'], 2]);
  expect(await verify(records, publicKeys)).toMatchObject({ code: 1, totals: { automatic: 2, failed: 2 } });
  expect(await verify(records, publicKeys, '--allow-automatic')).toMatchObject({ code: 0, totals: { automatic: 2 } });
  expect(await verify([small, small], publicKeys, '--allow-automatic')).toMatchObject({
    code: 0,
    findings: [{ line: 2, repeats: 1 }],
    totals: { runs: 1, automatic: 1 },
  });
});

test("a worker takes its keys from the variable, and a job's own tests do not", async () => {
  vi.stubEnv('COUNTERSIGN_PUBLIC_KEYS', inbox.publicKey);
  onTestFinished(() => void vi.unstubAllEnvs());
  const refund = ticketJob(newShop(), { lock: false });
  const run = await (await serve(refund)).ticket(1);
  expect(await run.approve()).toMatchObject({ reason: 'unsigned' });
  const tested = await testRun(refund, { input: { ticket: 'T', order: 'A', amount: 1 }, answers: ['yes'] });
  expect(tested.status).toBe('completed');
});

test('a signed approval does not carry an override that nobody signed', async () => {
  const shop = newShop();
  const refund = ticketJob(shop, { cases: { overridable: ['too_much'] } });
  const { ticket, deploy } = await serve(refund);
  const run = await ticket(500);
  const asCase = await run.asked();
  await run.answer(asCase, 'override', 'lead', { note: 'Trust me.' });
  const toApprove = await run.asked(asCase);
  await deploy(refund, { publicKeys });
  await inbox.answer(run, toApprove, 'yes');
  expect([(await run.asked(toApprove)).kind, shop.ledger]).toEqual(['case', []]);
});
