import { once } from 'node:events';
import { type Command, Option } from 'commander';
import type { AuditOptions } from '../../../client/types.js';
import { count } from '../../../workflows/core/record/wording.js';
import { EXIT } from '../exit-codes.js';
import { findRun, noteIfUnknown } from '../ids.js';
import { addCommonOptions, type CommonOptions, moment, nonBlank, oneOf, RUN_ID } from '../options.js';
import { tell } from '../output/terminal.js';
import { withClient } from '../with-client.js';

type AuditCommandOptions = CommonOptions & Pick<AuditOptions, 'job' | 'from' | 'to' | 'format'>;

async function audit(id: string | undefined, options: AuditCommandOptions): Promise<void> {
  const { job, from, to, format } = options;
  await withClient(options, async (client) => {
    const runId = id === undefined ? undefined : await findRun(client, id);
    await noteIfUnknown(client, job);
    let unread = 0;
    for await (const text of client.audit({ runId, job, from, to, format, onUnread: () => unread++ })) {
      if (!process.stdout.write(text)) await once(process.stdout, 'drain');
    }
    if (unread === 0) return;
    tell(
      `The export is not complete: ${count(unread, 'run')} marked "unread" could not be read. An open run needs a worker.`,
    );
    process.exitCode = EXIT.unsettled;
  });
}

export function addAuditCommand(program: Command): void {
  const command = program
    .command('audit')
    .description('export the records of runs')
    .argument('[id]', `${RUN_ID} (default: every run)`, nonBlank)
    .option('--job <name>', 'only of this job', nonBlank)
    .option('--from <date>', 'runs that started on or after this day (UTC) or time', moment('start'))
    .option('--to <date>', 'runs that started up to the end of this day (UTC), or before this time', moment('end'))
    .addOption(
      new Option('--format <format>', 'jsonl (the default) or csv')
        .argParser(oneOf(['jsonl', 'csv']))
        .conflicts('json'),
    );
  addCommonOptions(command).action(audit);
}
