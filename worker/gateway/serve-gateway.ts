import { Console } from 'node:console';
import { resolve } from 'node:path';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createJiti } from 'jiti';
import type { Notifier } from '../../activities/definitions/notifier.js';
import { parseDuration } from '../../activities/definitions/read-options.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { approverList, durationMs, personName, quorumOf } from '../../workflows/core/values/options.js';
import { ANYONE } from '../../workflows/core/values/people.js';
import type { ServerOptions } from '../cli/options.js';
import { stopRequested } from '../cli/stop-signal.js';
import { installRuntime } from '../telemetry/runtime.js';
import { outliveStrayErrors } from '../telemetry/stray-errors.js';
import { ExactStdio } from './exact-stdio.js';
import { loadPolicy } from './policy.js';
import { startGateway } from './start-gateway.js';
import { upstreamOf } from './upstream-address.js';

export interface McpOptions extends ServerOptions {
  allow?: string[];
  trustReadOnly?: boolean;
  approver?: string[];
  quorum?: number;
  deadline: string;
  notify?: string;
  policy?: string;
  publicKey?: string[];
  trustSignals?: boolean;
  env?: string[];
  header?: string[];
  name?: string;
  id?: string;
  requester: string;
  wait: number;
}

async function loadNotifiers(file: string): Promise<Notifier[]> {
  const exported = await createJiti(import.meta.url)
    .import(resolve(file), { default: true })
    .catch((cause: Error) => {
      throw new CountersignError('invalid_option', `Cannot load ${file}: ${cause.message.split('\n')[0]}`, { cause });
    });
  const notifiers = [exported].flat();
  if (notifiers.every((notifier) => typeof notifier === 'function')) return notifiers as Notifier[];
  throw new CountersignError('invalid_option', `The default export of ${file} must be a list of notifiers.`);
}

/** Serves over stdio until the client leaves or a signal comes. */
export async function serveGateway(words: string[], options: McpOptions): Promise<void> {
  // Standard output belongs to the protocol, whatever a notifier, a policy or a codec prints.
  globalThis.console = new Console(process.stderr);
  const log = installRuntime({ shutdownSignals: [] });
  outliveStrayErrors(log);
  const clientLeft = new Promise((end) => {
    process.stdin.once('end', end).once('close', end);
    process.once('SIGHUP', end);
  });
  const over = Promise.race([clientLeft, stopRequested()]);
  const approvers = options.approver && approverList('--approver', options.approver);
  const gateway = await startGateway({
    ...options,
    upstream: upstreamOf(words, options, process.env),
    approvers,
    quorum: quorumOf('--quorum', options.quorum ?? 1, approvers ?? [ANYONE]),
    requester: personName('--requester', options.requester),
    deadlineMs: durationMs('--deadline', options.deadline, parseDuration),
    notify: options.notify ? await loadNotifiers(options.notify) : undefined,
    policy: options.policy ? await loadPolicy(options.policy) : undefined,
    waitMs: options.wait * 1000,
    warn: (message) => log.warn(message),
    onStderr: (text) => process.stderr.write(text),
  });
  const server = serveStdio(gateway.createServer, { transport: new ExactStdio() });
  await over;
  await server.close();
  await gateway.stop();
}
