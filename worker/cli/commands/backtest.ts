import type { Command } from 'commander';
import { addCommonOptions, moment, nonBlank } from '../options.js';

export function addBacktestCommand(program: Command): void {
  const command = program
    .command('backtest')
    .description("try a job file's checks, policy and limits on past runs")
    .argument('<file>', 'the job file', nonBlank)
    .option(
      '--export <file>',
      'read the runs from this export of "audit", or - for standard input, and not from the server',
      nonBlank,
    )
    .option('--from <date>', 'runs that started on or after this day (UTC) or time', moment('start'))
    .option('--to <date>', 'runs that started up to the end of this day (UTC), or before this time', moment('end'));
  addCommonOptions(command).action(async (file, options) =>
    (await import('../running/backtest.js')).backtest(file, options),
  );
}
