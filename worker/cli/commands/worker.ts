import type { Command } from 'commander';
import { addServerOptions, nonBlank, port, repeated, wholeNumber } from '../options.js';

export function addWorkerCommand(program: Command): void {
  const command = program
    .command('worker')
    .description('serve jobs on a Temporal server that is already running')
    .argument('<job-files...>', 'TypeScript or JavaScript files that export jobs')
    .option(
      '--slots <number>',
      "how many of a queue's tasks and actions run at once (default: 100)",
      wholeNumber(1, 10_000),
    )
    .option(
      '--public-key <file>',
      'count only answers that this key has signed; repeatable (default: COUNTERSIGN_PUBLIC_KEYS)',
      repeated,
    )
    .option('--health-port <number>', 'serve /healthz and /readyz on this port', port)
    .option('--metrics-port <number>', "serve Prometheus's /metrics on this port", port)
    .option('--host <address>', 'the address that those two listen on', nonBlank, '127.0.0.1');
  addServerOptions(command).action(async (files, options) =>
    (await import('../serving/serve-jobs.js')).serveJobs(files, options),
  );
}
