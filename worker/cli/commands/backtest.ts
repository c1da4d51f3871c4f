import type { Command } from 'commander';
import { addCommonOptions, addRangeOptions, nonBlank } from '../options.js';

export function addBacktestCommand(program: Command): void {
  const command = program
    .command('backtest')
    .description("try a job file's checks, policy and limits on past runs")
    .argument('<file>', 'the job file', nonBlank)
    .option(
      '--export <file>',
      'read the runs from this export of "audit", or - for standard input, and not from the server',
      nonBlank,
    );
  addCommonOptions(addRangeOptions(command)).action(async (file, options) =>
    (await import('../running/backtest.js')).backtest(file, options),
  );
}
