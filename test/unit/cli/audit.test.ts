import { Readable } from 'node:stream';
import { setImmediate as tick } from 'node:timers/promises';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { audit } from '../../../client/audit/audit.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { at, finishedRun, waitingRun } from './record.js';

const textOf = async (parts) => (await Readable.from(parts).toArray()).join('');
const rowsOf = async (record) =>
  parse<Record<string, string>>(
    await textOf(audit({ get: async () => record } as never, { runId: 'r', format: 'csv' })),
    { columns: true, bom: true },
  );

/** Stands in for the client, to count its reads. Runs come in pages of 100. */
function readerOf(total: number, { open = false } = {}) {
  const calls = { runs: 0, get: 0 };
  return {
    calls,
    async runs({ pageToken = '0' } = {}) {
      calls.runs++;
      const first = Number(pageToken);
      const items = Array.from({ length: 100 }, (_, i) => ({
        runId: `refund/${first + i}`,
        job: 'refund',
        startedAt: at(0),
        endedAt: open ? undefined : at(1),
      }));
      return { items, nextPageToken: first + 100 < total ? String(first + 100) : undefined };
    },
    async get(runId: string) {
      calls.get++;
      if (open) throw new CountersignError('no_worker', 'No worker.');
      return { ...finishedRun(), runId };
    },
  };
}

test('the CSV has a row for everything in the record', async () => {
  const rows = await rowsOf(finishedRun());
  expect(rows.map(({ event }) => event).join(' ')).toBe(
    'run_started plan attempt attempt attempt draft problem plan attempt draft check request asked notice asked answer answer request_closed action action_outcome fact evidence run_ended',
  );
  expect(rows.filter(({ event }) => event === 'answer')).toMatchObject([
    { request: 'k7m2x9qp', who: 'text', result: 'refused: not_an_approver' },
    { subject: 'approve', channel: 'cli', result: 'counted', note: 'text' },
  ]);
});

test('an open run is not shown as ended', async () => {
  expect((await rowsOf(waitingRun())).at(-1)).toMatchObject({ event: 'run_open', result: 'waiting' });
});

test.each(['=1+1', '+1', '-1+1', '@SUM(A1)', '\t=1', '\r=1', '＝1', 'a\n=1', 'a","=1'])(
  'the text %j makes no formula and no extra row',
  async (text) => {
    const rows = await rowsOf(finishedRun(text));
    expect(rows).toHaveLength((await rowsOf(finishedRun())).length);
    expect(rows.flatMap(Object.values).filter((cell) => /^[=+\-@＝]|\p{Cc}/u.test(cell))).toEqual([]);
  },
);

test("a draft too long for a spreadsheet's cell goes on in further rows", async () => {
  const draft = { text: '😀'.repeat(40_000) };
  const rows = await rowsOf({ ...finishedRun(), draft });
  const parts = rows.filter(({ event }) => event === 'action' || event === 'continued').map(({ data }) => data);
  expect(Math.max(...parts.map((part) => part.length))).toBeLessThan(32_767);
  expect(JSON.parse(parts.join(''))).toEqual(draft);
});

test('every page is exported, in order', async () => {
  const lines = (await textOf(audit(readerOf(300)))).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line).runId)).toEqual(Array.from({ length: 300 }, (_, i) => `refund/${i}`));
});

test('a slow consumer holds the reading back', async () => {
  const reader = readerOf(10_000);
  const parts = audit(reader);
  await parts.next();
  for (let i = 0; i < 200; i++) await tick();
  expect(reader.calls.get).toBeLessThan(100);
  await parts.return(undefined);
});

test('open runs without a worker are marked, and the worker is not waited for again and again', async () => {
  const reader = readerOf(300, { open: true });
  const unread = [];
  const text = await textOf(audit(reader, { onUnread: (run) => unread.push(run) }));
  expect(unread).toHaveLength(300);
  expect(JSON.parse(text.split('\n')[299])).toMatchObject({
    runId: 'refund/299',
    unread: expect.stringMatching(/no worker/),
  });
  expect(reader.calls.get).toBeLessThan(50);
});

test('a lost server ends the export with its fault', async () => {
  const reader = { ...readerOf(100), get: () => Promise.reject(new CountersignError('unreachable', 'Gone.')) };
  await expect(textOf(audit(reader))).rejects.toMatchObject({ code: 'unreachable' });
});

test('a run that ends between two pages is exported once', async () => {
  const run = { runId: 'refund/1', job: 'refund', startedAt: '2027-01-01T00:00:00.000Z' };
  const runs = async ({ pageToken }) =>
    pageToken ? { items: [{ ...run, endedAt: run.startedAt }] } : { items: [run], nextPageToken: 'next' };
  expect(await Readable.from(audit({ runs, get: async () => finishedRun() })).toArray()).toHaveLength(1);
});
