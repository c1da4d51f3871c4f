import type { Command } from 'commander';
import { nonBlank, port, repeated } from '../options.js';

export function addDevCommand(program: Command): void {
  program
    .command('dev')
    .description('start Temporal, its Web UI, a worker and the inbox')
    .argument('[files...]', 'job files, in TypeScript or JavaScript; without one, no worker starts')
    .option('--port <number>', "Temporal's port; 0 takes any free one", port, 7233)
    .option('--ui-port <number>', "the port of Temporal's Web UI", port, 8233)
    .option('--inbox-port <number>', "the inbox's port (default: COUNTERSIGN_INBOX_PORT, or 8234)", port)
    .option('--as <name[=groups]>', 'print a sign-in link for this person (default: you); repeatable', repeated)
    .option('--data <folder>', 'where runs are kept between starts', nonBlank, '.countersign')
    .option('--json', 'once ready, print the addresses as one line of JSON')
    .action(async (files, options) => (await import('../serving/dev.js')).dev(files, options));
}
