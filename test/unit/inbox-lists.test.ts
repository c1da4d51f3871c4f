import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { ListQuery } from '../../client/inbox/lists/query.js';
import { Snapshot } from '../../client/inbox/lists/snapshot.js';
import { createWaitingList } from '../../client/inbox/lists/waiting.js';
import { tableOf, totalsIn } from '../../client/inbox/web/many/columns.js';
import { standingOf } from '../../client/inbox/web/many/standing.js';

const at = (seconds) => new Date(seconds * 1000).toISOString();
const requestOf = (index, more = {}) => ({
  ...{ runId: `job/${index}`, id: `id${index}`, job: 'job', kind: 'confirmation', question: 'Pay?' },
  ...{ approvers: ['anyone'], quorum: 1, votes: [], openedAt: at(0), ...more },
});
const idsOf = ({ items }) => items.map(({ id }) => id);

test('pages are in order and miss no request, although those before them are answered meanwhile', () => {
  const times = fc.array(fc.record({ opened: fc.nat(5), expires: fc.option(fc.nat(5)) }), { maxLength: 30 });
  const orders = fc.constantFrom('newest', 'oldest', 'deadline');
  const property = fc.property(
    times,
    orders,
    fc.integer({ min: 1, max: 7 }),
    fc.boolean(),
    (made, order, pageSize, answers) => {
      const all = made.map(({ opened, expires }, index) =>
        requestOf(index, { openedAt: at(opened), expiresAt: expires === null ? undefined : at(expires) }),
      );
      const seen = [];
      for (let pageToken = ''; pageToken !== undefined; ) {
        const waiting = answers ? all.filter((request) => !seen.includes(request)) : all;
        const page = new Snapshot(waiting).page({ order, pageSize, pageToken });
        expect([page.total, page.offset]).toEqual([waiting.length, answers ? 0 : seen.length]);
        seen.push(...page.items);
        pageToken = page.nextPageToken;
      }
      expect(idsOf({ items: seen }).sort()).toEqual(idsOf({ items: all }).sort());
      const ranks = seen.map(({ openedAt, expiresAt = 'never' }) => (order === 'deadline' ? expiresAt : openedAt));
      expect(ranks).toEqual(order === 'newest' ? ranks.toSorted().reverse() : ranks.toSorted());
    },
  );
  fc.assert(property, { seed: 18, numRuns: 100 });
});

test('a long list is read once for everyone, drops what was just decided, and never outlives a fault', async () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  const items = Array.from({ length: 1000 }, (_, index) => requestOf(index, { quorum: index === 1 ? 2 : 1 }));
  const pending = vi.fn().mockResolvedValueOnce({ items }).mockRejectedValue(new Error('Temporal is down.'));
  const list = createWaitingList({ pending }, async () => {});
  const total = async () => (await list.page(ListQuery.parse({}))).total;
  try {
    expect(await Promise.all([total(), total()])).toEqual([1000, 1000]);
    for (const [index, answer] of ['approve', 'approve', 'comment'].entries()) {
      list.noteCounted({ runId: `job/${index}`, requestId: `id${index}`, answer });
    }
    expect([await total(), pending.mock.calls.length]).toEqual([999, 1]);
    now.mockReturnValue(2001);
    await expect(total()).rejects.toThrow('Temporal is down.');
  } finally {
    now.mockRestore();
  }
});

test('between readings of a long list, one short call finds what the newest runs ask', async () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  const items = Array.from({ length: 10_000 }, (_, index) => requestOf(index));
  const newest = [requestOf('new', { openedAt: at(2) }), requestOf(0, { id: 'next stage', openedAt: at(1) })];
  const pending = vi.fn().mockResolvedValueOnce({ items }).mockResolvedValue({ items: newest });
  const list = createWaitingList({ pending }, async () => {});
  const page = () => list.page(ListQuery.parse({ pageSize: 2 }));
  try {
    await page();
    now.mockReturnValue(2000);
    await expect.poll(async () => idsOf(await page())).toEqual(['idnew', 'next stage']);
    expect((await page()).total).toBe(10_001);
    expect(pending.mock.calls.map(([{ pageSize }]) => pageSize)).toEqual([1000, 100]);
  } finally {
    now.mockRestore();
  }
});

function totals(drafts, draftSchema = undefined) {
  const rows = drafts.map((draft) => ({ draft, draftSchema }));
  const table = tableOf(rows);
  return table.columns.map((column) => [column.label, ...(column.isSummed ? totalsIn(table, column, rows) : [])]);
}

test('a total never mixes currencies, and leaves no amount out', () => {
  const schema = { properties: { cents: { money: { unit: 'minor', currencyField: 'currency' } } } };
  const drafts = ['EUR', 'JPY', 'EUR', 'gold'].map((currency) => ({ cents: 150, currency, weight: 2 }));
  expect(totals(drafts, schema)).toEqual([['Cents', '3.00 EUR', '150 JPY', '150'], ['Currency'], ['Weight']]);
});

test('every field of any row has a column, and ids are not added up', () => {
  const drafts = [
    { orderId: 7, amount: 0.1, to: { iban: 'X' } },
    { orderId: 8, amount: 0.2, to: {}, lines: [1] },
  ];
  expect(totals(drafts)).toEqual([['Order ID'], ['Amount', '0.3'], ['To › Iban'], ['To'], ['Lines']]);
});

test.each([
  ['Approved', {}, undefined],
  ['You voted', { quorum: 2 }, undefined],
  ['You voted', { stage: { number: 1, of: 2 } }, { stage: { number: 2, of: 2 } }],
  ['Asked again', {}, { question: 'Pay?' }],
])('a counted approval reads "%s" for %j', (label, row, newer) => {
  const answered = { answer: 'approve', reply: { status: 'counted' } };
  expect(standingOf(requestOf(0, row), answered, newer).label).toBe(label);
});

test.each([
  ['confirmation', true],
  ['case', true],
  ['outcome', false],
  ['stopped', false],
])('a row whose approval is followed by a request of kind %s says that nothing was done: %s', (kind, isSaid) => {
  const answered = { answer: 'approve', reply: { status: 'counted' } };
  expect(standingOf(requestOf(0), answered, requestOf(1, { kind })).why.includes('nothing was done')).toBe(isSaid);
});
