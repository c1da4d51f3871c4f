import { startWorker } from 'countersign/worker';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { newShop, ticketJob } from '../acting/shop.js';
import { runOn } from '../support/run-on.js';
import { placeApart } from '../support/server.js';
import { openInbox } from './visitors.js';

const PATIENTLY = { timeout: 30_000, interval: 200 };
const LEAD = 'lead@example.com';
const ODD = String.raw`it's 100% \ "odd" ✓`;
const shop = newShop(1e6);
const confirm = { approvers: ['group:finance'], ask: ({ draft }) => `Refund ${draft.amount} for ${draft.order}?` };
const run = ({ draft }) => (draft.order === 'lost' ? Promise.reject(new Error('Reset.')) : undefined);
const common = { action: { run }, lock: false };
const jobs = [
  ticketJob(shop, { name: 'BigRefund', confirm: { ...confirm, deadline: '1 hour' }, ...common }),
  ticketJob(shop, { name: 'small', confirm, ...common }),
  ticketJob(shop, { name: 'auto', confirm: { ...confirm, policy: () => 'auto' }, ...common }),
];
const requests = {};
let worker;
let inbox;
let middle;

async function start(job, ticket, { order = 'A', amount = 10, ...options } = {}) {
  const started = runOn(worker.client, (await worker.client.start(job, { ticket, order, amount }, options)).runId);
  requests[ticket] = await started.asked();
  return started;
}

async function decide(job, ticket, answer, by, options) {
  const started = await start(job, ticket, options);
  await started.answer(requests[ticket], answer, by, { groups: ['finance'] });
  return started.until(({ endedAt, status }) => endedAt || status === 'action_unknown');
}

const list = async (path, query, who = 'auditor') =>
  (
    await inbox[who].call(
      `/api/${path}?${new URLSearchParams({ scope: who === 'auditor' ? 'all' : 'mine', ...query })}`,
    )
  ).json;
const idsIn = async (...args) => (await list(...args)).items.map(({ runId }) => runId);

beforeAll(async () => {
  worker = await startWorker({ jobs, ...(await placeApart()) });
  inbox = await openInbox(worker.client);
  await decide('BigRefund', 'ORD-1', 'approve', LEAD, { requester: 'visitor@example.com' });
  await decide('small', 'ORD-10', 'reject', 'clerk@example.com', { order: 'Müller' });
  await start('BigRefund', 'W-1', { requester: 'visitor@example.com' });
  middle = new Date().toISOString();
  await decide('small', 'ORD-10', 'approve', LEAD, { restart: true });
  await decide('small', ODD, 'reject', LEAD);
  await (await start('small', 'killed')).handle.terminate();
  await decide('small', 'W-2', 'approve', LEAD, { order: 'lost' });
  await start('auto', 'W-3', { order: 'lost' });
  await start('small', 'W-4', { amount: 2e6 });
  await vi.waitUntil(async () => (await idsIn('decisions')).length === 5, PATIENTLY);
  const kinds = async () => (await list('requests')).items.map(({ kind }) => kind);
  await vi.waitUntil(async () => String(await kinds()) === 'case,outcome,outcome,confirmation', PATIENTLY);
}, 180_000);
afterAll(() => inbox.stop().then(() => worker.stop()));

describe('Decided', () => {
  test.each([
    [{ search: 'ORD-1' }, ['BigRefund/ORD-1']],
    [{ search: ' ORD-10 ' }, ['small~2/ORD-10', 'small/ORD-10']],
    [{ search: 'small/ORD-10' }, ['small/ORD-10']],
    [{ search: 'ord-1' }, ['small~2/ORD-10', 'small/ORD-10', 'BigRefund/ORD-1']],
    [{ search: 'MÜLLER refund' }, ['small/ORD-10']],
    [{ search: ODD }, [`small/${ODD}`]],
    [{ search: "' OR 1=1 --" }, []],
    [{ search: 'W-1' }, []],
    [{ job: 'bigREFUND' }, ['BigRefund/ORD-1']],
    [{ job: 'none' }, []],
    [{ status: 'completed' }, ['small~2/ORD-10', 'BigRefund/ORD-1']],
    [{ status: 'rejected' }, [`small/${ODD}`, 'small/ORD-10']],
    [{ status: 'terminated' }, ['small/killed']],
    [{ person: 'Clerk@Example.com' }, ['small/ORD-10']],
    [{ person: 'visitor@example.com' }, ['BigRefund/ORD-1']],
    [{ person: LEAD, status: 'completed', job: 'SMALL', search: 'ORD-10' }, ['small~2/ORD-10']],
  ])('%j finds %j', async (query, runIds) => {
    expect(await idsIn('decisions', query)).toEqual(runIds);
  });

  test("a request's id and dates find runs, and nobody finds what is not theirs", async () => {
    expect(await idsIn('decisions', { search: requests['ORD-1'].id.toUpperCase() })).toEqual(['BigRefund/ORD-1']);
    expect(await idsIn('decisions', { to: middle })).toEqual(['small/ORD-10', 'BigRefund/ORD-1']);
    expect(await idsIn('decisions', { from: middle, status: 'rejected' })).toEqual([`small/${ODD}`]);
    expect(await idsIn('decisions', { search: 'ord' }, 'visitor')).toEqual(['BigRefund/ORD-1']);
    expect(await idsIn('decisions', { search: 'ORD-10' }, 'visitor')).toEqual([]);
  });

  test.each([{}, { search: 'refund' }, { person: LEAD }])('pages of one hold each run once: %j', async (query) => {
    const walked = [];
    for (let pageToken = ''; pageToken !== undefined; ) {
      const page = await list('decisions', { ...query, pageSize: 1, pageToken });
      walked.push(...page.items.map(({ runId }) => runId));
      pageToken = page.nextPageToken;
    }
    expect(walked.length).toBeGreaterThan(2);
    expect(walked).toEqual(await idsIn('decisions', query));
  });

  test('only the runs that match are read, and one that Temporal closed', async () => {
    const read = new Set();
    const get = (runId, options) => read.add(runId) && worker.client.get(runId, options);
    const counted = await openInbox({ ...worker.client, get });
    await counted.auditor.call('/api/decisions?scope=all&status=rejected&person=clerk@example.com');
    await counted.stop();
    expect([...read].sort()).toEqual(['small/ORD-10', 'small/killed']);
  });
});

describe('Waiting', () => {
  test.each([
    [{ search: 'w-1' }, ['BigRefund/W-1']],
    [{ search: 'lost' }, ['auto/W-3', 'small/W-2']],
    [{ job: 'SMALL', order: 'oldest' }, ['small/W-2', 'small/W-4']],
    [{ person: 'Visitor@example.com' }, ['BigRefund/W-1']],
    [{ order: 'deadline' }, ['BigRefund/W-1', 'small/W-4', 'auto/W-3', 'small/W-2']],
  ])('%j finds %j', async (query, runIds) => {
    expect(await idsIn('requests', query)).toEqual(runIds);
  });

  test("it counts all pages, and finds by a request's id and by dates", async () => {
    expect(await list('requests', { pageSize: 1 })).toMatchObject({ total: 4, offset: 0, decideMany: [] });
    expect((await list('requests', {}, 'visitor')).total).toBe(1);
    expect(await idsIn('requests', { search: requests['W-4'].id })).toEqual(['small/W-4']);
    expect(await idsIn('requests', { to: middle })).toEqual(['BigRefund/W-1']);
  });

  test("the index's first page, which keeps a long list fresh, has the run that began last", async () => {
    expect((await worker.client.pending({ pageSize: 1 })).items).toMatchObject([{ runId: 'small/W-4' }]);
  });

  test('a case and an unknown outcome say what they are about', async () => {
    expect((await list('requests')).items.map(({ about }) => about)).toEqual([
      'order: "A", amount: 2000000',
      'order: "lost", amount: 10',
      'Refund 10 for lost?',
      undefined,
    ]);
  });

  test('a job that does not allow it has no table', async () => {
    expect((await list('drafts', {}, 'lead')).items).toEqual([]);
  });
});

test.each(['from=yesterday', 'to=2027-02-30', 'to=9999-01-01', 'status=waiting', 'search=%00', 'pageToken=e30x'])(
  '%s is refused in both lists',
  async (query) => {
    for (const path of ['requests', 'decisions'])
      expect((await inbox.lead.call(`/api/${path}?${query}`)).status).toBe(400);
  },
);
