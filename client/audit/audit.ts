import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { everyItem } from '../lists/paging.js';
import { plain, plainJson } from '../plain-text.js';
import type { AuditOptions, Countersign, RunFilter, RunSummary, UnreadRun } from '../types.js';
import { type AuditRow, auditRowsOf } from './rows.js';

type Reader = Pick<Countersign, 'runs' | 'get'>;

const CONCURRENCY = 16;
const COLUMNS = [
  'run',
  'job',
  'at',
  'event',
  'round',
  'request',
  'subject',
  'who',
  'channel',
  'attempt',
  'result',
  'message',
  'note',
  'duration_ms',
  'cost',
  'data',
];
/** Excel breaks the row at a cell past 32,767 UTF-16 units, and one character can take two. */
const CELL = /.{1,16000}/gsu;

/** The index lists open runs first, so one that ends while the pages are read comes up a second time. */
async function* listedOnce(client: Reader, filter: RunFilter): AsyncGenerator<RunSummary> {
  const open = new Set<string>();
  for await (const run of everyItem((paging) => client.runs({ ...filter, ...paging }))) {
    if (run.endedAt && open.has(run.executionId)) continue;
    if (!run.endedAt) open.add(run.executionId);
    yield run;
  }
}

function readRuns(client: Reader, filter: RunFilter): AsyncIterable<RunRecord | UnreadRun> {
  // Finding that a job has no worker takes seconds, so it is found once and not for each of its open runs.
  const unserved = new Map<string, string>();
  const read = async (run: RunSummary): Promise<RunRecord | UnreadRun> => {
    const known = run.endedAt ? undefined : unserved.get(run.job);
    if (known) return { ...run, unread: known };
    try {
      return await client.get(run.runId, run);
    } catch (error) {
      if (!(error instanceof CountersignError) || !['no_worker', 'not_found'].includes(error.code)) throw error;
      if (error.code === 'not_found') return { ...run, unread: error.message };
      const unread = `The run is open, and no worker serves the job ${run.job}.`;
      if (!run.endedAt) unserved.set(run.job, unread);
      return { ...run, unread: run.endedAt ? error.message : unread };
    }
  };
  return Readable.from(listedOnce(client, filter)).map(read, { concurrency: CONCURRENCY });
}

/** A value too long for one cell goes on in `continued` rows. */
function fitted({ data, ...row }: AuditRow): AuditRow[] {
  const [first, ...more] = plain(data ?? '').match(CELL) ?? [];
  return [{ ...row, data: first }, ...more.map((part) => ({ at: row.at, event: 'continued', data: part }))];
}

function csvOf(run: RunRecord | UnreadRun): string {
  const now = new Date().toISOString();
  const rows =
    'unread' in run
      ? [{ at: run.startedAt, event: 'run_unread', who: run.requester, message: run.unread }]
      : auditRowsOf(run, now);
  return stringify(
    rows.flatMap(fitted).map((row) => ({ run: run.runId, job: run.job, ...row })),
    {
      columns: COLUMNS,
      record_delimiter: 'windows',
      quoted_string: true,
      escape_formulas: true,
      cast: { string: plain },
    },
  );
}

/** The export, one run at a time. It reads only a little ahead of its consumer. */
export async function* audit(client: Reader, options: AuditOptions = {}): AsyncGenerator<string> {
  const { runId, job, from, to, format = 'jsonl', onUnread } = options;
  if (format !== 'jsonl' && format !== 'csv') {
    throw new CountersignError('invalid_option', `The format is jsonl or csv, not ${plainJson(format)}.`);
  }
  if (runId !== undefined && (job ?? from ?? to) !== undefined) {
    throw new CountersignError('invalid_option', 'Give either one run, or a job and dates.');
  }
  if (from && to && from >= to) throw new CountersignError('invalid_option', 'The range ends before it begins.');
  const runs = runId === undefined ? readRuns(client, { job, from, to }) : [await client.get(runId)];
  // The byte-order mark tells Excel that this is UTF-8.
  if (format === 'csv') yield `\ufeff${COLUMNS.join(',')}\r\n`;
  for await (const run of runs) {
    if ('unread' in run) onUnread?.(run);
    yield format === 'csv' ? csvOf(run) : `${plainJson(run)}\n`;
  }
}
