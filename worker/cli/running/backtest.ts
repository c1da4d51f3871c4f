import { Console } from 'node:console';
import { sharedLimits } from '../../../activities/action/keepers.js';
import type { Job } from '../../../activities/definitions/job.js';
import { judgePastRun } from '../../../activities/review/backtest.js';
import type { RunFilter, UnreadRun } from '../../../client/types.js';
import { type Backtest, type JudgedRun, tally } from '../../../workflows/core/backtest/tally.js';
import type { RunRecord } from '../../../workflows/core/protocol/record.js';
import { loadJobs } from '../../serving/load-jobs.js';
import { EXIT } from '../exit-codes.js';
import { badOption } from '../fault.js';
import { readExport } from '../input/read-export.js';
import type { CommonOptions } from '../options.js';
import { backtestLines } from '../output/backtest.js';
import { plainJson, print } from '../output/terminal.js';
import { withClient } from '../with-client.js';

type Options = CommonOptions & Pick<RunFilter, 'from' | 'to'> & { export?: string };

function exitCodeOf({ runs, objected, unjudged }: Backtest): number {
  if (objected.length > 0) return EXIT.no;
  // A policy that was tried on nothing, or not on a draft that a person may have turned down, has not passed.
  return runs === unjudged.length || unjudged.some(({ decision, unread }) => decision || unread)
    ? EXIT.unsettled
    : EXIT.ok;
}

async function judgeAll(jobs: Job[], options: Options): Promise<JudgedRun[]> {
  const { from, to } = options;
  const byName = new Map(jobs.map((job) => [job.name, job]));
  const judged = new Map<string, JudgedRun>();
  const finished = new Set<string>();
  async function judge(run: RunRecord | UnreadRun): Promise<void> {
    const job = byName.get(run.job);
    const startedAt = new Date(run.startedAt);
    if (!job || (from && startedAt < from) || (to && startedAt >= to)) return;
    // Joined exports can overlap. A run that spent its limits twice would keep a rejected draft from getting through.
    const id = `${run.runId}\n${run.startedAt}`;
    if (finished.has(id) || ('unread' in run && judged.has(id))) return;
    if (run.endedAt && !('unread' in run)) finished.add(id);
    judged.set(
      id,
      'unread' in run ? { runId: run.runId, unjudged: run.unread, unread: true } : await judgePastRun(job, run),
    );
  }
  if (options.export) for await (const run of readExport(options.export)) await judge(run);
  else {
    await withClient(options, async (client) => {
      for (const job of byName.keys())
        for await (const line of client.audit({ job, from, to })) await judge(JSON.parse(line));
    });
  }
  return [...judged.values()];
}

export async function backtest(file: string, options: Options): Promise<void> {
  const { from, to } = options;
  if (from && to && from >= to) throw badOption('The range ends before it begins.');
  // What the job file logs is no part of the report.
  globalThis.console = new Console(process.stderr);
  const jobs = (await loadJobs(file)).filter(({ confirm }) => confirm);
  // As a worker would, this refuses jobs that define one shared limit differently.
  sharedLimits(jobs);
  const report = tally(await judgeAll(jobs, options));
  print(options.json ? plainJson(report) : backtestLines(report).join('\n'));
  process.exitCode = exitCodeOf(report);
}
