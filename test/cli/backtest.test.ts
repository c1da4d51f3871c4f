import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { newShop, serve, ticketJob } from '../acting/shop.js';
import { temporalAddress } from '../support/server.js';
import { countersign } from './command.js';

/** The same job with other rules. Its source, its agent and its action must never be called. */
const jobFile = (name, { check = 'false', policy, limits = '{}' }) => `
  import { job, source, task } from 'countersign';
  import { z } from 'zod';
  const never = () => process.exit(99);
  const input = z.object({ ticket: z.string(), order: z.string(), amount: z.number() });
  const left = source({ name: 'left', input, output: z.number(), read: never });
  const draft = task({ name: 'draft', input, output: input.omit({ ticket: true }), agents: { never } });
  export const refund = job({
    name: '${name}', input, steps: { left, draft }, action: { run: never }, limits: ${limits},
    review: { checks: { refused: ({ left, draft }) => ${check} } },
    confirm: { ask: () => 'Refund?', approvers: ['lead'], policy: ({ left, draft }) => (${policy} ? 'auto' : {}) },
  });`;

test('a policy is tried on past runs, from the server and from an export, and stats tell how people answered', async () => {
  const shop = newShop();
  const { ticket, client } = await serve(ticketJob(shop));
  for (const [amount, answer] of [
    [10, 'yes'],
    [30, 'yes'],
    [40, 'no'],
  ]) {
    const run = await ticket(amount, { order: `O-${amount}` });
    await run.answer(await run.asked(), answer);
    await run.ended();
  }
  // Sent back when 120 was left, and rejected when 6 were.
  const changing = await ticket(5);
  const first = await changing.asked();
  shop.ledger.push({ order: 'A', amount: 114 });
  await changing.answer(first, 'send_back', 'lead', { note: 'Look again.' });
  await changing.answer(await changing.asked(first), 'no');
  await changing.ended();
  await expect
    .poll(async () => (await client.stats(shop.id).catch(() => []))[0]?.approvals, { timeout: 30_000 })
    .toMatchObject({ decided: 4, approvedUnchanged: 2 });

  const folder = await mkdtemp(join(tmpdir(), 'countersign-backtest-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const exported = join(folder, 'runs.jsonl');
  await writeFile(exported, client.audit({ job: shop.id }));
  let files = 0;
  async function backtest(rules, ...flags) {
    const file = join(folder, `job-${++files}.ts`);
    await writeFile(file, jobFile(shop.id, rules));
    const { code, stdout } = await countersign(['backtest', file, '--json', ...flags]);
    return { code, ...JSON.parse(stdout) };
  }
  const id = (number) => `${shop.id}/T-${number}`;
  const free = `{ free: { amount: ({ draft }) => draft.amount, max: 40, per: '1 day', only: 'auto' } }`;
  const reports = await Promise.all([
    backtest({ policy: 'left === 120' }, '--address', temporalAddress()),
    backtest({ policy: 'true', limits: free }, '--export', exported),
    backtest(
      { policy: 'false', check: 'draft.amount === 40 ? draft.no.such : draft.amount > 20' },
      '--export',
      exported,
    ),
  ]);
  expect(reports).toMatchObject([
    {
      code: 1,
      runs: 4,
      automatic: 4,
      objected: [
        { runId: id(3), decision: 'reject' },
        { runId: id(4), decision: 'send_back' },
      ],
    },
    { code: 0, automatic: 2, objected: [], stopped: [], unjudged: [] },
    {
      code: 4,
      automatic: 0,
      stopped: [{ runId: id(2), by: 'checks' }],
      unjudged: [{ runId: id(3), decision: 'reject' }],
    },
  ]);
});

/** An exported run whose drafts people answered in turn, each as `[kind, amount, decision]`. */
function exportedRun(ticket, minute, ...asked) {
  const at = `2027-01-02T10:0${minute}:00.000Z`;
  const draftOf = (amount) => ({ order: 'O-1', amount });
  return JSON.stringify({
    ...{ format: 2, runId: ticket, job: 'refund', startedAt: at, endedAt: at, input: { ticket, ...draftOf(1) } },
    ...{ facts: { left: 120 }, evidence: [], answers: [] },
    rounds: asked.map(([, amount], index) => ({ round: index + 1, draft: draftOf(amount), problems: [] })),
    requests: asked.map(([kind, , decision], index) => ({ kind, round: index + 1, decision, openedAt: at })),
  });
}

test('a rejection is found after a retry and in joined exports, whatever the job file logs or leaves open', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-backtest-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, 'job.ts');
  const limits = `{ free: { max: 2, per: '1 day', only: 'auto' } }`;
  const rules = jobFile('refund', { check: 'draft.amount > left', policy: 'true', limits });
  await writeFile(file, `${rules} console.log('Connected.'); setInterval(() => {}, 1000);`);
  const approved = exportedRun('T-1', 1, ['confirmation', 10, 'approve']);
  const retried = exportedRun('T-2', 2, ['case', 500, 'retry'], ['confirmation', 10, 'reject']);
  const input = [approved, approved, retried].join('\n');
  const { code, stdout } = await countersign(['backtest', file, '--json', '--export', '-'], { input });
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 1, runs: 2, objected: [{ runId: 'T-2' }] });
});

test('a damaged line is named, an unread run is no pass, and an export saved on Windows is read', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-backtest-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, 'job.ts');
  await writeFile(file, jobFile('refund', { policy: 'true' }));
  const approved = exportedRun('T-1', 1, ['confirmation', 10, 'approve']);
  const withSecond = (fields) => {
    const input = `\ufeff${approved}\r\n\r\n${JSON.stringify({ ...JSON.parse(approved), runId: 'T-2', ...fields })}\r\n`;
    return countersign(['backtest', file, '--export', '-'], { input });
  };
  const damaged = { stderr: expect.stringContaining('Line 3') };
  expect(
    await Promise.all([withSecond({ requests: [null] }), withSecond({ startedAt: 'yesterday' }), withSecond({})]),
  ).toMatchObject([damaged, damaged, { code: 0, stdout: expect.stringContaining('2 of 2 runs') }]);
  expect(await withSecond({ unread: 'No worker answers.' })).toMatchObject({ code: 4 });
});
