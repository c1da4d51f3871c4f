import { INVALID_PARAMS, ProtocolError, type Server } from '@modelcontextprotocol/server';
import { listTools } from '../../activities/agents/mcp/call.js';
import { argumentFault } from '../../activities/agents/mcp/tool-schema.js';
import { ClientContext } from '../../client/temporal/context.js';
import type { ConnectOptions } from '../../client/types.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { type AllowRules, isAllowed, matches, mayChangeThings } from './allow-rules.js';
import { createGate, type GateOptions } from './gate.js';
import { type GatewayTerms, gatewayGuard } from './gateway-guard.js';
import { keepWorker } from './keep-worker.js';
import { KeptReplies } from './kept-replies.js';
import { createMirror } from './mirror.js';
import type { GatewayCall } from './policy.js';
import { type Trust, trustedKeys } from './trusted-keys.js';
import { type Era, openUpstream, type Upstream } from './upstream.js';

export interface GatewayOptions
  extends Omit<GatewayTerms, 'name'>,
    AllowRules,
    Trust,
    Pick<ConnectOptions, 'address' | 'namespace'> {
  /** What approvers know the upstream as. The default is the name that it gives itself. */
  name?: string;
  requester: string;
  waitMs: number;
  warn(message: string): void;
  onStderr?(text: string): void;
}

export interface Gateway {
  job: string;
  createServer(context: { era: Era }): Server;
  /** Lets a call that is running finish. */
  stop(): Promise<void>;
}

/** Only this process can reach the upstream, so it runs the worker for that upstream's job itself. */
export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const keysNow = await trustedKeys(options);
  const upstream = await openUpstream(options.upstream, options);
  try {
    const tools = await upstream.connection.use(listTools);
    for (const pattern of options.allow ?? []) {
      if (!tools.some(({ name }) => matches(pattern, name))) options.warn(`--allow ${pattern} matches no tool.`);
    }
    // Before a restart, such a tool may have been called.
    if (tools.some((tool) => isAllowed(tool, options) && mayChangeThings(tool))) upstream.changes.noteUnrecorded();
    return assemble(upstream, keysNow, options);
  } catch (error) {
    await upstream.connection.close();
    throw error;
  }
}

function assemble(upstream: Upstream, keysNow: () => string[], options: GatewayOptions): Gateway {
  const { connection, changes } = upstream;
  const { address, namespace, requester, waitMs, warn } = options;
  const replies = new KeptReplies(connection.mask);
  const job = gatewayGuard(connection, replies, {
    ...options,
    name: options.name ?? connection.mask(upstream.info.name),
  });

  const worker = keepWorker({ jobs: [job], address, namespace }, keysNow, warn);

  async function validate(call: GatewayCall): Promise<void> {
    upstream.forgetTools();
    const tool = await upstream.tool(call.tool);
    if (!tool) throw new ProtocolError(INVALID_PARAMS, `Unknown tool: ${call.tool}`);
    const fault = argumentFault(tool, call.arguments);
    if (fault) throw new CountersignError('invalid_input', fault);
  }

  const connect: GateOptions['connect'] = async () => {
    const { client } = await worker.running();
    return { client, context: new ClientContext(client.temporal, [job]) };
  };
  const gate = createGate({ connect, validate, replies, waitMs, job, requester, changes });
  return {
    job: job.name,
    createServer: ({ era }) => createMirror(upstream, gate, options, era),
    async stop() {
      await worker.stop();
      await connection.close();
    },
  };
}
