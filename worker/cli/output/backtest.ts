import type { Backtest } from '../../../workflows/core/backtest/tally.js';
import { count, pastTense } from '../../../workflows/core/record/wording.js';
import { paint, plain } from './terminal.js';

const MOST_LISTED = 50;

const STOPS: Record<Backtest['stopped'][number]['by'], string> = {
  checks: 'fails',
  limit: 'passes the limit',
  policy: 'needs more approvals',
};

function section<Run extends { runId: string }>(heading: string, runs: Run[], why: (run: Run) => string): string[] {
  const listed = runs.slice(0, MOST_LISTED).map((run) => plain(`  ${run.runId}: ${why(run)}`.trimEnd()));
  const more = runs.length > MOST_LISTED ? [`  … and ${runs.length - MOST_LISTED} more, which --json lists`] : [];
  return [paint('bold', `${heading}: ${runs.length}`), ...listed, ...more];
}

export function backtestLines({ runs, automatic, objected, stopped, unjudged }: Backtest): string[] {
  if (runs === 0) return ["None of the file's jobs has a run here, so nothing was tried."];
  return [
    `${automatic} of ${count(runs, 'run')} would have needed nobody.`,
    ...section(
      'Of those, turned down by a person',
      objected,
      ({ decision, by }) => `${pastTense(decision)} by ${by.join(', ')}`,
    ),
    ...section('Acted, and would now be stopped', stopped, ({ by, names }) => `${STOPS[by]} ${names.join(', ')}`),
    ...section(
      'Could not be judged',
      unjudged,
      ({ why, decision }) => `${why}${decision ? ` A person ${pastTense(decision)} it.` : ''}`,
    ),
  ];
}
