import { once } from 'node:events';
import type { AuditOptions } from '../../../client/types.js';
import { EXIT } from '../exit-codes.js';
import { findRun, noteIfUnknown } from '../ids.js';
import type { CommonOptions } from '../options.js';
import { tell } from '../output/terminal.js';
import { count } from '../output/wording.js';
import { withClient } from '../with-client.js';

export type AuditCommandOptions = CommonOptions & Pick<AuditOptions, 'job' | 'from' | 'to' | 'format'>;

export async function audit(id: string | undefined, options: AuditCommandOptions): Promise<void> {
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
