import type { Command } from 'commander';
import { addCommonOptions, nonBlank } from '../options.js';

export function addRunCommand(program: Command): void {
  const command = program
    .command('run')
    .description('start a run, or one for each line or row of a file')
    .argument('<job>', "a job's name, or a job file that holds one job", nonBlank)
    .argument('<input>', 'JSON text, a JSON, JSON Lines or CSV file, or - for standard input', nonBlank)
    .option('--requester <name>', 'who asks for this; they cannot approve it', nonBlank)
    .option('--key <key>', 'replace the key that the job derives from the input', nonBlank)
    .option('--restart', 'run a key again whose action certainly did not happen')
    .option('--lines', 'read one input from each line, as for .jsonl and .ndjson')
    .option('--no-wait', 'return once the run has started');
  addCommonOptions(command).action(async (job, input, options) =>
    (await import('../running/start-runs.js')).startRuns(job, input, options),
  );
}
