import type { Command } from 'commander';
import { addCommonOptions, type CommonOptions, nonBlank } from '../options.js';
import { plainJson, print } from '../output/terminal.js';
import { withClient } from '../with-client.js';

async function stats(job: string | undefined, options: CommonOptions): Promise<void> {
  await withClient(options, async (client) => {
    const jobs = await client.stats(job);
    if (options.json) return print(plainJson(jobs));
    const { statsLines } = await import('../output/stats.js');
    print(jobs.flatMap(statsLines).join('\n').trimEnd() || 'No task has run yet.');
  });
}

export function addStatsCommand(program: Command): void {
  const command = program
    .command('stats')
    .description('show how well each agent does')
    .argument('[job]', "a job's name (default: every job)", nonBlank);
  addCommonOptions(command).action(stats);
}
