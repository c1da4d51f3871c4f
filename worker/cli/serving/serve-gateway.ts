import { Console } from 'node:console';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { parseDuration } from '../../../activities/definitions/read-options.js';
import { approverList, durationMs, personName, quorumOf } from '../../../workflows/core/values/options.js';
import { ANYONE } from '../../../workflows/core/values/people.js';
import { ExactStdio } from '../../gateway/exact-stdio.js';
import { loadNotifiers, loadPolicy } from '../../gateway/load-modules.js';
import { startGateway } from '../../gateway/start-gateway.js';
import { upstreamOf } from '../../gateway/upstream-address.js';
import { installRuntime } from '../../telemetry/runtime.js';
import { outliveStrayErrors } from '../../telemetry/stray-errors.js';
import type { ServerOptions } from '../options.js';
import { stopRequested } from '../stop-signal.js';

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
