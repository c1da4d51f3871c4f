import { connect } from '../../../client/connect.js';
import { type InboxFlags, readSettings } from '../../../client/inbox/settings.js';
import { type RunningInbox, startInbox } from '../../../client/inbox/start-inbox.js';
import { createLog } from '../../telemetry/log.js';
import type { ServerOptions } from '../options.js';
import { paint, plain, plainJson, print } from '../output/terminal.js';
import { stopRequested } from '../stop-signal.js';

function welcome({ url, links }: RunningInbox): string[] {
  return [
    paint('bold', `The inbox is ready at ${url}`),
    ...links.flatMap(({ person, url }) => ['', `Sign in as ${plain(person.name)}:`, `  ${url}`]),
  ];
}

export async function serveInbox(options: ServerOptions & InboxFlags & { json?: boolean }): Promise<void> {
  const settings = readSettings(process.env, options);
  const log = createLog();
  const client = await connect({ address: options.address, namespace: options.namespace });
  try {
    const inbox = await startInbox({ client, settings, report: (error) => log.error({ error }, 'The inbox failed') });
    const stopping = stopRequested();
    print(...(options.json ? [plainJson({ url: inbox.url, links: inbox.links })] : welcome(inbox)));
    await stopping;
    await inbox.stop();
  } finally {
    await client.close();
  }
}
