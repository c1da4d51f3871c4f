import type { AgentStats, JobStats } from '../../../client/types.js';
import { describeApprovals } from '../../../workflows/core/record/first-answer.js';
import { duration } from '../../../workflows/core/record/wording.js';
import { shorten } from '../../../workflows/core/values/json.js';
import { paint, plain } from './terminal.js';
import { amount } from './wording.js';

const HEADINGS = ['agent', 'attempts', 'success (95%)', 'p50', 'p95', 'cost', 'health', 'share', 'trend'];

const points = (rate: number): number => Math.round(rate * 100);
const time = (ms: number | undefined): string => (ms === undefined ? '-' : duration(ms));

function cellsOf(stats: AgentStats): string[] {
  const { successRate, interval } = stats;
  const marks = (['pinned', 'disabled', 'retired'] as const).filter((mark) => stats[mark]);
  return [
    plain(stats.agent) + (marks.length > 0 ? ` (${marks.join(', ')})` : ''),
    String(stats.attempts),
    successRate === undefined ? '-' : `${points(successRate)}% (${points(interval.low)}-${points(interval.high)})`,
    time(stats.p50Ms),
    time(stats.p95Ms),
    stats.cost > 0 ? amount(stats.cost) : '-',
    `${points(stats.health)}%`,
    `${points(stats.share)}%`,
    stats.trend,
  ];
}

/** One table for a job, so that the columns of all its tasks line up. */
export function statsLines({ job, tasks, approvals }: JobStats): string[] {
  const rows = [HEADINGS, ...tasks.flatMap(({ agents }) => agents.map(cellsOf))];
  const widths = HEADINGS.map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0));
  const aligned = (cells: string[]): string =>
    `  ${cells.map((cell, column) => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column] ?? 0)).join('  ')}`;
  const people = approvals ? [paint('bold', `${plain(job)}: approvals`), `  ${describeApprovals(approvals)}`, ''] : [];
  const tables = tasks.flatMap(({ task, agents }) => [
    paint('bold', `${plain(job)}: ${plain(task)}`),
    paint('dim', aligned(HEADINGS)),
    ...agents.map((agent) => aligned(cellsOf(agent))),
    ...agents.flatMap(({ agent, recentErrors }) =>
      recentErrors.map(({ at, message }) =>
        paint('dim', `  ${at.slice(0, 16).replace('T', ' ')} UTC, ${plain(agent)}: ${shorten(plain(message), 200)}`),
      ),
    ),
    '',
  ]);
  return [...tables, ...people];
}
