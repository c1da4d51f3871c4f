import type { Command } from 'commander';
import { findRun } from '../ids.js';
import { addCommonOptions, type CommonOptions, nonBlank, RUN_ID } from '../options.js';
import { plainJson, print } from '../output/terminal.js';
import { withClient } from '../with-client.js';

async function show(id: string, options: CommonOptions & { follow?: boolean }): Promise<void> {
  await withClient(options, async (client) => {
    const runId = await findRun(client, id);
    if (options.follow) return (await import('../running/follow.js')).follow(client, runId, options);
    if (options.json) return print(plainJson(await client.get(runId)));
    const { webUiLink } = await import('../../../client/temporal/web-ui.js');
    const { showLines } = await import('../output/show.js');
    const [record, link] = await Promise.all([client.get(runId), webUiLink(client, runId)]);
    print(showLines(record, link, options).join('\n'));
  });
}

export function addShowCommand(program: Command): void {
  const command = program
    .command('show')
    .description("tell a run's story")
    .argument('<id>', RUN_ID, nonBlank)
    .option('--follow', 'keep printing until the run is over');
  addCommonOptions(command).action(show);
}
