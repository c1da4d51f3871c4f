import type { Command } from 'commander';
import { groups, nonBlank } from '../options.js';

/** What `approve`, `reject` and `answer` all take. */
export function addAnswerOptions(command: Command): Command {
  return command
    .argument('<request>', "the request's id, as pending lists it", nonBlank)
    .option('--note <text>', 'a reason, a comment, or a note to the agents')
    .option('--as <name>', 'who answers (default: your system user)', nonBlank)
    .option('--group <name>', 'a group that you are in; can be repeated', groups)
    .option('--run <id>', "the request's run, which saves looking it up", nonBlank);
}
