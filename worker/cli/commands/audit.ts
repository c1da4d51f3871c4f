import { once } from 'node:events';
import { type Command, Option } from 'commander';
import type { AuditOptions } from '../../../client/types.js';
import { count } from '../../../workflows/core/record/wording.js';
import type { VerifyOptions } from '../auditing/verify-export.js';
import { EXIT } from '../exit-codes.js';
import { badOption } from '../fault.js';
import { findRun, noteIfUnknown } from '../ids.js';
import {
  addCommonOptions,
  addRangeOptions,
  type CommonOptions,
  nonBlank,
  oneOf,
  RUN_ID,
  repeated,
} from '../options.js';
import { tell } from '../output/terminal.js';
import { withClient } from '../with-client.js';

type AuditCommandOptions = CommonOptions &
  VerifyOptions & { verify?: string } & Pick<AuditOptions, 'job' | 'from' | 'to' | 'format'>;

async function audit(id: string | undefined, options: AuditCommandOptions): Promise<void> {
  const { job, from, to, format, verify, key, allowUnsigned, allowAutomatic } = options;
  if (verify && id) throw badOption('--verify checks a whole export, and takes no run id.');
  if (!verify && (key || allowUnsigned || allowAutomatic))
    throw badOption('--key and the --allow options go with --verify.');
  if (verify) return (await import('../auditing/verify-export.js')).verifyExport(verify, options);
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
    .description('export the records of runs, or verify an export')
    .argument('[id]', `${RUN_ID} (default: every run)`, nonBlank)
    .option('--job <name>', 'only of this job', nonBlank);
  addRangeOptions(command)
    .addOption(
      new Option('--format <format>', 'jsonl (the default) or csv')
        .argParser(oneOf(['jsonl', 'csv']))
        .conflicts('json'),
    )
    .addOption(
      new Option(
        '--verify <file>',
        'check the signatures in a JSON Lines export, with no server; - reads standard input',
      )
        .argParser(nonBlank)
        .conflicts(['job', 'from', 'to', 'format']),
    )
    .option(
      '--key <file>',
      'a public key that may have signed; repeatable (default: COUNTERSIGN_PUBLIC_KEYS)',
      repeated,
    )
    .option('--allow-unsigned', 'let actions pass that rest on unsigned answers')
    .option('--allow-automatic', 'let actions pass that needed nobody');
  addCommonOptions(command).action(audit);
}
