import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { uniqueName } from '../support/server.js';
import { draftingJob, good, serving } from './support.js';

const ROWS = [
  ['task_id', 'task_type', 'agent', 'trial', 'success', 'seconds', 'cost'],
  ...Array.from({ length: 20 }, (_, i) => [
    [i, 'sums', 'strong', 0, Number(i % 10 > 0), 1.5, ''],
    [i, 'sums', 'weak', 0, i % 2, 0.5, 0.25],
  ]).flat(),
];
const CSV = ROWS.map((row) => row.join(',')).join('\n');

async function replay(name: string, content: string | Buffer) {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-routing-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, name), content);
  const plot = join(folder, 'plot.svg');
  const flags = ['--json', '--tasks=900', '--seeds=4', `--plot=${plot}`];
  const { stdout } = await promisify(execFile)(process.execPath, ['test/bench/routing.mjs', folder, ...flags]);
  return { ...JSON.parse(stdout), plot: await readFile(plot, 'utf8') };
}

describe('the routing benchmark', () => {
  it('replays a CSV file, and the same file as a spreadsheet saves it', async () => {
    const clean = await replay('a.csv', CSV);
    expect(clean.rows).toHaveLength(3);
    expect(clean.ratio).toBeLessThan(0.7);
    expect(clean.plot.match(/<polyline/g)).toHaveLength(6);
    const saved = `\ufeff${CSV.replaceAll(',', ';').replaceAll('.', ',').replaceAll('\n', '\r\n')}\r\n;;;;;;\r\n`;
    expect(await replay('a.csv', Buffer.from(saved.replace('task_id', 'Task ID'), 'utf16le'))).toEqual(clean);
  });

  it('replays exported runs, where a draft that the review faulted is a failure', async () => {
    const job = draftingJob(uniqueName('exported'), { sloppy: () => ({ amount: 500 }), good });
    const { client } = await serving(job);
    const records = [await (await client.start(job, { id: 1 })).result(), { runId: 'open', unread: 'No worker.' }];
    const { rows } = await replay('runs.jsonl', records.map((record) => JSON.stringify(record)).join('\n'));
    // There is regret only where the agents differ.
    expect(rows[0].thompson).toBeGreaterThan(0);
  });

  it.each([
    ['a.csv', 'id,agent\n1,a', 'lacks the columns task_id, task_type, success'],
    ['a.csv', `${CSV}\n1,sums,weak,0,maybe,,`, 'line 42: success is "maybe"'],
    ['a.csv', CSV.replaceAll('weak', 'strong'), 'no task type has outcomes of two agents'],
    ['a.jsonl', '{"amount": 1}', 'line 1: this is not a run'],
    ['a.txt', CSV, 'There is no .csv or .jsonl file'],
  ])('names what is wrong with bad input (%#)', async (name, content, message) => {
    await expect(replay(name, content)).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});
