import type { Command } from 'commander';
import { EXIT } from '../exit-codes.js';
import { findRun } from '../ids.js';
import { addCommonOptions, type CommonOptions, nonBlank, RUN_ID, type SenderOptions } from '../options.js';
import { plain, plainJson, print } from '../output/terminal.js';
import { senderName } from '../sender.js';
import { withClient } from '../with-client.js';

const EXIT_CODES = { cancelled: EXIT.ok, too_late: EXIT.no, already_over: EXIT.no, queued: EXIT.unsettled };

async function cancel(id: string, options: CommonOptions & SenderOptions): Promise<void> {
  const by = senderName(options.as);
  await withClient(options, async (client) => {
    const cancellation = await client.cancel(await findRun(client, id), { by });
    print(options.json ? plainJson(cancellation) : plain(cancellation.message));
    process.exitCode = EXIT_CODES[cancellation.status];
  });
}

export function addCancelCommand(program: Command): void {
  const command = program
    .command('cancel')
    .description('stop a run whose action has not started')
    .argument('<id>', RUN_ID, nonBlank)
    .option('--as <name>', 'who cancels (default: your system user)', nonBlank);
  addCommonOptions(command).action(cancel);
}
