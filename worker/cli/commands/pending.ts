import type { Command } from 'commander';
import { everyItem } from '../../../client/lists/paging.js';
import type { PendingRequest } from '../../../client/types.js';
import { REQUEST_KINDS } from '../../../workflows/core/approval/request.js';
import type { RequestKind } from '../../../workflows/core/protocol/record.js';
import { noteIfUnknown } from '../ids.js';
import { addCommonOptions, type CommonOptions, groups, nonBlank, oneOf, type SenderOptions } from '../options.js';
import { plainJson, print, tell } from '../output/terminal.js';
import { commandLine } from '../output/wording.js';
import { senderName } from '../sender.js';
import { withClient } from '../with-client.js';

interface PendingOptions extends CommonOptions, SenderOptions {
  job?: string;
  kind?: RequestKind;
}

async function pending(options: PendingOptions): Promise<void> {
  const { job, kind, as, group } = options;
  const person = as !== undefined || group ? { name: senderName(as), groups: group } : undefined;
  await withClient(options, async (client) => {
    const requests: PendingRequest[] = [];
    for await (const request of everyItem((paging) => client.pending({ job, kind, person, ...paging })))
      requests.push(request);
    if (requests.length === 0) await noteIfUnknown(client, job);
    const { countStuck } = await import('../../../client/lists/stuck.js');
    const stuck = await countStuck(client.temporal, job);
    if (stuck > 0) tell(`Runs that cannot go on: ${stuck}. For the causes: ${commandLine(['doctor'], options)}`);
    if (options.json) return print(plainJson(requests));
    const { pendingLines } = await import('../output/pending.js');
    print(pendingLines(requests, options).join('\n'));
  });
}

export function addPendingCommand(program: Command): void {
  const command = program
    .command('pending')
    .description('list what waits for people')
    .option('--job <name>', 'only of this job', nonBlank)
    .option('--kind <kind>', `only one of ${REQUEST_KINDS.join(', ')}`, oneOf(REQUEST_KINDS))
    .option('--as <name>', 'only what this person may answer or asked for', nonBlank)
    .option('--group <name>', 'a group of that person; can be repeated', groups);
  addCommonOptions(command).action(pending);
}
