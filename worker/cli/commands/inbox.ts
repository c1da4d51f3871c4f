import type { Command } from 'commander';
import { addServerOptions, nonBlank, port, repeated } from '../options.js';

export function addInboxCommand(program: Command): void {
  addServerOptions(program.command('inbox'))
    .description('serve the pages where people answer requests')
    .option('--host <address>', 'where to listen (default: COUNTERSIGN_INBOX_HOST, or 127.0.0.1)', nonBlank)
    .option('--port <number>', 'its port; 0 takes any free one (default: COUNTERSIGN_INBOX_PORT, or 8234)', port)
    .option(
      '--as <name[=groups]>',
      'without OpenID Connect, print a sign-in link for this person; repeatable',
      repeated,
    )
    .option('--json', 'once ready, print the addresses as one line of JSON')
    .action(async (options) => (await import('../serving/serve-inbox.js')).serveInbox(options));
}
