import { INVALID_PARAMS, ProtocolError, type Server } from '@modelcontextprotocol/server';
import { argumentFault, listTools } from '../../activities/agents/mcp/tools.js';
import type { ConnectOptions } from '../../client/types.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { type AllowRules, matches } from './allowed.js';
import { Answers } from './answers.js';
import { createGate } from './gate.js';
import { GatedCalls, REPLAY_MS, type ToolCall } from './gated-calls.js';
import { type GatewayTerms, gatewayJob } from './job.js';
import { keepWorker } from './keep-worker.js';
import { createMirror, type Era } from './mirror.js';
import { openUpstream } from './upstream.js';

export interface GatewayOptions
  extends Omit<GatewayTerms, 'name'>,
    AllowRules,
    Pick<ConnectOptions, 'address' | 'namespace'> {
  /** What approvers know the upstream as. The default is the name that it gives itself. */
  name?: string;
  requester: string;
  waitMs: number;
  replayMs?: number;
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
  const upstream = await openUpstream(options.upstream, options.onStderr);
  try {
    const tools = await upstream.connection.use(listTools);
    for (const pattern of options.allow ?? []) {
      if (!tools.some(({ name }) => matches(pattern, name))) options.warn(`--allow ${pattern} matches no tool.`);
    }
    return assemble(upstream, options);
  } catch (error) {
    await upstream.connection.close();
    throw error;
  }
}

function assemble(upstream: Awaited<ReturnType<typeof openUpstream>>, options: GatewayOptions): Gateway {
  const { connection } = upstream;
  const { address, namespace, requester, waitMs, replayMs = REPLAY_MS, warn } = options;
  const answers = new Answers(connection.mask);
  const job = gatewayJob(connection, answers, {
    ...options,
    name: options.name ?? connection.mask(upstream.info.name),
  });

  const worker = keepWorker({ jobs: [job], address, namespace }, warn);

  async function validate(call: ToolCall): Promise<void> {
    upstream.forgetTools();
    const tool = await upstream.tool(call.tool);
    if (!tool) throw new ProtocolError(INVALID_PARAMS, `Unknown tool: ${call.tool}`);
    const fault = argumentFault(tool, call.arguments);
    if (fault) throw new CountersignError('invalid_input', fault);
  }

  const calls = async (): Promise<GatedCalls> =>
    new GatedCalls((await worker.running()).client, { job, requester, replayMs });
  const gate = createGate({ calls, validate, answers, waitMs });
  return {
    job: job.name,
    createServer: ({ era }) => createMirror(upstream, gate, options, era),
    async stop() {
      await worker.stop();
      await connection.close();
    },
  };
}
