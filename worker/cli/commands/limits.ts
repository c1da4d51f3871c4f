import type { Command } from 'commander';
import { everyItem } from '../../../client/lists/paging.js';
import type { PendingRequest } from '../../../client/types.js';
import { addCommonOptions, type CommonOptions } from '../options.js';
import { plainJson, print } from '../output/terminal.js';
import { withClient } from '../with-client.js';

async function limits(options: CommonOptions): Promise<void> {
  await withClient(options, async (client) => {
    const found = await client.limits();
    if (options.json) return print(plainJson(found));
    const unknown: PendingRequest[] = [];
    if (found.locks.length > 0) {
      for await (const request of everyItem((paging) => client.pending({ kind: 'outcome', ...paging })))
        unknown.push(request);
    }
    const { limitsLines } = await import('../output/limits.js');
    print(limitsLines(found, unknown, options).join('\n'));
  });
}

export function addLimitsCommand(program: Command): void {
  const command = program
    .command('limits')
    .description('show what is spent of each limit, and the locks that are held');
  addCommonOptions(command).action(limits);
}
