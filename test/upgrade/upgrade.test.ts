/**
 * The last release leaves runs on its embedded database, and today's build starts on it with the same job file.
 * The tests tell one story, in order. Effects are counted at the bank.
 */

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { connect } from 'countersign/client';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { openInbox } from '../inbox/visitors.js';
import { startBank } from '../soak/bank.js';
import { gate, openRequest } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { newProject } from './project.js';
import { buildRelease, ROOT } from './release.js';
import { FINISHED, OPEN, RIVALS } from './states.js';

const PATIENTLY = { timeout: 60_000, interval: 200 };
const STATES = { ...OPEN, ...RIVALS, ...FINISHED };

/** What the bank does before its next reply about a ticket. */
const hooks = new Map();
const onNext = (operation, ticket, hook) => hooks.set(`${operation} ${ticket}`, hook);
const reset = () => Promise.reject(new Error('Reset.'));

/** What the release reported just before it stopped. */
const before = { runs: {} };
let bank;
let project;
let client;

const draftOf = (ticket) => ({ ticket, orderId: ticket, amount: 100 });
const inputOf = (ticket) => ({ ...draftOf(ticket), ...STATES[ticket]?.input });
const paidFor = (ticket) => bank.paymentsOf(ticket).map(({ amount }) => amount);
const oldRun = (ticket) => runOn(client, before.runs[ticket].runId);
const newRun = async (job, ticket) => runOn(client, (await client.start(job, { ...inputOf(ticket), votes: 0 })).runId);
const exported = async (from) => {
  let text = '';
  for await (const piece of from.audit()) text += piece;
  return text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
};
const agentsOf = async (from) =>
  (await from.stats('learning'))[0]?.tasks
    .find(({ task }) => task === 'write_draft')
    ?.agents.map(({ agent, attempts, successes, meanMs, pinned, disabled }) => ({
      ...{ agent, attempts, successes, meanMs },
      ...{ pinned, disabled },
    }));

async function reachState(old, ticket, workerIsDead) {
  const { job, reach, stallsAtStart } = STATES[ticket];
  const stall = (operation) =>
    new Promise((reached) => onNext(operation, ticket, () => Promise.resolve(reached()).then(() => workerIsDead)));
  const start = async (options = {}) =>
    runOn(old, (await old.start(job, inputOf(ticket), { requester: 'agent', ...options })).runId);
  const loseReply = (operation) => onNext(operation, ticket, reset);
  const stalled = stallsAtStart && stall(stallsAtStart);
  // The worker may not be polling yet.
  const run = await vi.waitFor(start, PATIENTLY);
  const stage = { client: old, bank, draft: draftOf(ticket), run, start, stall, loseReply };
  await (stalled ?? reach(stage));
  // A run that is busy with a quick step answers no query.
  const record = stalled ? undefined : await stage.run.get();
  before.runs[ticket] = { runId: stage.run.runId, record };
  return { ...stage, record, ticket };
}

async function liveWithRelease(release) {
  project.install(release);
  const server = await project.dev();
  const worker = project.command('worker', 'jobs.mjs', '--address', server.address);
  const released = await import(pathToFileURL(join(release, 'dist', 'client', 'index.js')).href);
  const old = await released.connect({ address: server.address });
  const dead = gate();
  const reachAll = (tickets) => Promise.all(tickets.map((ticket) => reachState(old, ticket, dead.opened)));

  await reachAll(Object.keys(FINISHED));
  await vi.waitUntil(async () => (await agentsOf(old))?.some(({ successes }) => successes > 0), PATIENTLY);
  await old.steer({ job: 'learning', agent: 'third', change: 'pin' });
  await old.steer({ job: 'learning', agent: 'second', change: 'disable' });
  before.agents = await agentsOf(old);
  // The restarted key has two runs.
  const finishedRuns = Object.keys(FINISHED).length + 1;
  await vi.waitUntil(async () => (await old.runs({ finished: true })).items.length === finishedRuns, PATIENTLY);
  before.exported = await exported(old);

  const waiting = Object.keys({ ...OPEN, ...RIVALS });
  const stages = await reachAll(waiting.filter((ticket) => !STATES[ticket].stallsAtStart));
  await reachAll(waiting.filter((ticket) => STATES[ticket].stallsAtStart));
  await worker.stop('SIGKILL');
  dead.open();
  for (const stage of stages) await STATES[stage.ticket].withNoWorker?.(stage);
  await old.close();
  await server.stop('SIGINT');
}

/** Does what the people would until the run is over. `onCase` is their answer to a case. */
async function seeThrough(ticket, onCase = ['edit', 'ann', { draft: draftOf(ticket) }]) {
  const run = oldRun(ticket);
  for (let previous; ; ) {
    const isNew = (request) => request && request.id !== previous?.id;
    const record = await run.until((now) => isNew(openRequest(now)) || (now.endedAt && !openRequest(now)));
    const request = openRequest(record);
    if (!request) return record;
    const answers = { confirmation: ['yes', 'bo'], outcome: ['done', 'bo'], case: onCase };
    const verdict = await run.answer(request, ...answers[request.kind]);
    expect(['counted', 'queued'], verdict.message).toContain(verdict.status);
    previous = request;
  }
}

beforeAll(async () => {
  const release = buildRelease();
  bank = await startBank(({ operation, ticket }) => {
    const hook = hooks.get(`${operation} ${ticket}`);
    hooks.delete(`${operation} ${ticket}`);
    return hook?.();
  });
  project = newProject(bank.url);
  await liveWithRelease(release);
  project.install(ROOT);
  client = await connect({ address: (await project.dev('jobs.mjs')).address });
});

afterAll(async () => {
  await client?.close();
  await project?.remove();
  await bank?.stop();
});

test('what waited for people is still listed', async () => {
  const waited = Object.entries(before.runs).flatMap(([ticket, { record }]) =>
    record && ticket !== 'approved-with-no-worker' ? (openRequest(record)?.id ?? []) : [],
  );
  expect(waited).toHaveLength(15);
  const listed = async () => (await client.pending({ person: { name: 'bo' } })).items.map(({ id }) => id);
  await expect.poll(listed, PATIENTLY).toEqual(expect.arrayContaining(waited));
});

test("the inbox's search finds the release's runs", async () => {
  const inbox = await openInbox(client);
  const found = async (query) =>
    (await inbox.auditor.call(`/api/${query}&scope=all`)).json.items.map(({ runId }) => runId).sort();
  const [rejected, restarted] = [before.runs.rejected.runId, before.runs.restarted.runId];
  const [{ id, decidedBy }] = before.runs.rejected.record.requests;
  try {
    expect(await found('decisions?search=restarted&job=REFUND')).toEqual(['refund/restarted', restarted]);
    expect(await found(`decisions?search=${id}`)).toEqual([rejected]);
    expect(await found('decisions?status=rejected')).toEqual([rejected, 'refund/restarted']);
    expect(await found(`decisions?search=REJECT&person=${decidedBy[0]}`)).toEqual([rejected]);
    expect(await found('decisions?search=restarted&status=completed')).toEqual([restarted]);
    expect(await found('requests?search=refund/waiting')).toContain(before.runs.waiting.runId);
  } finally {
    await inbox.stop();
  }
});

test('finished runs export whole', async () => {
  const today = await exported(client);
  expect(before.exported.filter(({ endedAt }) => endedAt)).toHaveLength(7);
  for (const { format: _, ...record } of before.exported)
    expect(today.filter(({ runId }) => runId === record.runId)).toMatchObject([record]);
  for (const [ticket, { paid }] of Object.entries(FINISHED)) expect(paidFor(ticket), ticket).toEqual(paid);
});

test('the memory keeps its records and pins, and new runs follow them', async () => {
  expect(before.agents).toMatchObject([{}, { disabled: true }, { pinned: true }]);
  expect(await agentsOf(client)).toEqual(before.agents);
  const { rounds } = await (await newRun('learning', 'after-the-pin')).ended();
  expect(rounds[0].tasks.find(({ task }) => task === 'write_draft').attempts).toMatchObject([{ agent: 'third' }]);
});

test("an unknown outcome of the release holds no lock, while one of today's does", async () => {
  await oldRun('mid-action').until(({ status }) => status === 'action_unknown');
  const isPast = ({ status, endedAt }) => endedAt || status === 'waiting_for_lock';
  expect(await (await newRun('payout', 'unhindered')).until(isPast)).toMatchObject({ status: 'completed' });
  expect((await oldRun('unknown-outcome').get()).status).toBe('action_unknown');

  onNext('pay', 'holder', reset);
  const holder = await newRun('payout', 'holder');
  const outcome = await holder.asked();
  const hindered = await newRun('payout', 'hindered');
  const held = await hindered.until(isPast);
  await holder.answer(outcome, 'done', 'bo');
  expect(held).toMatchObject({ status: 'waiting_for_lock', waitingFor: { runId: holder.runId } });
  expect([(await hindered.ended()).status, paidFor('hindered')]).toEqual(['completed', [100]]);
});

test('a reminder that the release set still fires', async () => {
  const { requests } = await oldRun('waiting-for-a-reminder').until(({ requests }) => requests[0].attempts.length > 1);
  expect(requests[0]).toMatchObject({ status: 'open' });
  expect(requests[0].attempts[0].reason).toBe('silence');
});

test.for(Object.keys(OPEN))('a run that was left as %s finishes with one action', async (ticket) => {
  const { status, requests, answers, rounds } = await seeThrough(ticket);
  expect([status, paidFor(ticket)]).toEqual(['completed', [100]]);
  expect(requests.map(({ kind }) => kind)).toEqual(OPEN[ticket].asks);

  const past = before.runs[ticket].record ?? { requests: [], answers: [], rounds: [] };
  expect(requests.slice(0, past.requests.length)).toMatchObject(
    past.requests.map(({ id, question }) => ({ id, question })),
  );
  expect(answers.slice(0, past.answers.length)).toMatchObject(past.answers);
  expect(rounds.slice(0, past.rounds.length)).toMatchObject(past.rounds);
});

test("two of the release's runs for one order, approved together, never pay past its balance", async () => {
  const tickets = Object.keys(RIVALS);
  // Each last read is kept open for the other to join it, which only a lock can prevent.
  const reads = tickets.map(() => gate());
  const bothRead = Promise.all(reads.map(({ opened }) => opened));
  for (const [index, ticket] of tickets.entries())
    onNext('read', ticket, () => Promise.race([bothRead, sleep(3000, reads[index].open())]));
  const records = await Promise.all(tickets.map((ticket) => seeThrough(ticket, ['no', 'ann'])));
  expect(tickets.flatMap(paidFor)).toEqual([700]);
  expect(records.map(({ status }) => status).sort()).toEqual(['completed', 'rejected']);
});

test('old keys start nothing', async () => {
  const calls = bank.calls.length;
  for (const [ticket, { job }] of Object.entries(STATES)) {
    const { runId } = before.runs[ticket];
    expect(await client.start(job, inputOf(ticket)), ticket).toMatchObject({ runId, existing: true });
    if (paidFor(ticket).length > 0)
      await expect(client.start(job, inputOf(ticket), { restart: true }), ticket).rejects.toMatchObject({
        code: 'restart_refused',
      });
  }
  expect(bank.calls).toHaveLength(calls);
});

test('a key that was rejected under the release can be restarted', async () => {
  const { runId } = await client.start('refund', inputOf('rejected'), { restart: true });
  const run = runOn(client, runId);
  await run.answer(await run.asked(), 'yes', 'ann');
  expect([(await run.ended()).status, paidFor('rejected')]).toEqual(['completed', [100]]);
});
