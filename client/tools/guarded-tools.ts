/** Guards as tools of no framework in particular. The adapters add only their framework's way to pause. */

import { LRUCache } from 'lru-cache';
import type { JobDescription, JobHandle } from '../../workflows/core/protocol/start.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { canonical, faultOfData } from '../../workflows/core/values/json.js';
import { onlyKnown, refuse } from '../../workflows/core/values/options.js';
import type { Countersign } from '../types.js';
import type { CallReport } from './call-report.js';
import { overHttp } from './over-http.js';
import type { GuardedCall, ToolTransport, Wait } from './transport.js';

/** All that an agent needs of a guard. */
export interface GuardHandle extends JobHandle {
  readonly isGuard: true;
  describe(): JobDescription;
}

type Sent<Guard extends GuardHandle> = Parameters<Guard['prepare']>[0];

/** Of a guard that is known only by its name, nothing is known. */
export type InputOf<Guard extends GuardHandle> = [Sent<Guard>] extends [never] ? unknown : Sent<Guard>;

export interface ThroughClient<Guard> {
  /** Whoever holds a client can also answer requests, so an agent that you do not trust gets a token instead. */
  client: Countersign;
  /** The requester of its calls. */
  agent: string;
  guards: readonly (Guard | string)[];
}

export interface ThroughHttp<Guard> {
  /** The inbox's address. */
  url: string;
  /** From `countersign token`. It names the agent. */
  token: string;
  /** The default is every guard that the token may call. */
  guards?: readonly (Guard | string)[];
}

/** A value, or a function of what the framework passes to a tool. */
export type PerCall<Context> = string | ((context: Context) => string | undefined);

export interface CallerOptions<Context> {
  /** Call ids count within it. It must be the same when the agent is resumed. */
  conversation?: PerCall<Context>;
  /** The person whom the agent acts for, who cannot approve its calls. */
  onBehalfOf?: PerCall<Context>;
  /** Called whenever a call is found pending. Keep its `runId`, to resume the conversation when that run ends. */
  onPending?(report: CallReport, call: GuardedCall): unknown;
}

export type ToolOptions<Guard, Context> = (ThroughClient<Guard> | ThroughHttp<Guard>) & CallerOptions<Context>;

/** For a framework that has no id of its own for a conversation. */
export type WithConversation<Context> = Required<Pick<CallerOptions<Context>, 'conversation'>>;

export interface Invocation<Context> {
  callId: string | undefined;
  context: Context;
  /** The framework's own id of the conversation, which `conversation` replaces. */
  thread?: string;
  signal?: AbortSignal;
}

export interface GuardedTool<Context> extends Pick<JobDescription, 'name' | 'inputSchema'> {
  description: string;
  /** Makes the call or finds it again, and waits until it is over or people are asked. */
  call(input: unknown, invocation: Invocation<Context>): Promise<CallReport>;
  /** The same, for a framework that asks whether to pause before it calls. */
  mustPause(input: unknown, invocation: Invocation<Context>): Promise<boolean>;
}

/** A call that needs nobody and takes longer than this pauses the agent too. */
const WAIT = { waitMs: 60_000, until: 'asked' } satisfies Wait;

/** Connects one agent to its guards. With a URL and a token, no Temporal package is loaded. */
export async function toolTransport(
  access: ThroughClient<GuardHandle> | ThroughHttp<GuardHandle>,
): Promise<ToolTransport> {
  if (!('client' in access)) return overHttp({ url: access.url, token: access.token });
  if (!Array.isArray(access.guards)) refuse('guards', 'a list', access.guards);
  const { overTemporal } = await import('./over-temporal.js');
  return overTemporal(access.client, { agent: access.agent, tools: access.guards });
}

async function describe(
  transport: ToolTransport,
  guards?: readonly (GuardHandle | string)[],
): Promise<JobDescription[]> {
  if (guards !== undefined && !Array.isArray(guards)) refuse('guards', 'a list', guards);
  const listed = guards?.every((guard) => typeof guard !== 'string') ? [] : await transport.list();
  if (!guards) return listed.filter(({ isGuard }) => isGuard);
  return guards.map((guard) => {
    const described = typeof guard === 'string' ? listed.find(({ name }) => name === guard) : guard?.describe?.();
    return described?.isGuard
      ? described
      : refuse('Each of guards', 'a guard that this agent may call', described?.name ?? guard);
  });
}

/** The run may have begun. Told of an error, a model would try again under a new id, and might act twice. */
function pendingIfUnreachable(error: unknown): CallReport {
  if (!(error instanceof CountersignError && ['unreachable', 'no_worker'].includes(error.code))) throw error;
  const message = `Pending: the call may have been received, but cannot be followed now. Do not make it again. ${error.message}`;
  return { status: 'pending', message, reason: error.message };
}

/** Arguments that are not plain data have no text to be known by. The transport refuses them without a request. */
const keyOf = (call: GuardedCall): string | undefined => (faultOfData(call.arguments) ? undefined : canonical(call));

/** The guards as plain tools, for a framework that has no adapter. */
export async function guardedTools<Context>(
  options: ToolOptions<GuardHandle, Context>,
): Promise<GuardedTool<Context>[]> {
  const access = 'client' in Object(options) ? ['client', 'agent'] : ['url', 'token'];
  onlyKnown('guardTools', options, [...access, 'guards', 'conversation', 'onBehalfOf', 'onPending']);
  const transport = await toolTransport(options);
  /** What `mustPause` learnt, for the call that follows it. */
  const ended = new LRUCache<string, CallReport>({ max: 1000 });

  function callOf(tool: string, input: unknown, { callId, context, thread }: Invocation<Context>): GuardedCall {
    const read = (value?: PerCall<Context>): string | undefined =>
      typeof value === 'function' ? value(context) : value;
    const conversation = read(options.conversation) ?? thread;
    // Without it, another customer's identical `call_0` would be told that it was done.
    if (!conversation) refuse('conversation', 'given where the framework has no thread', conversation);
    // The inbox's complaint would reach the model as a fault in its arguments, which it could never correct.
    if (typeof conversation !== 'string') refuse('conversation', 'text', conversation);
    return { tool, arguments: input, callId, conversation, onBehalfOf: read(options.onBehalfOf) };
  }

  async function send(call: GuardedCall, signal?: AbortSignal): Promise<CallReport> {
    signal?.throwIfAborted();
    const report = await transport.call(call, { ...WAIT, signal }).catch(pendingIfUnreachable);
    if (report.status === 'pending') await options.onPending?.(report, call);
    return report;
  }

  return (await describe(transport, options.guards)).map(({ name, description = name, inputSchema }) => {
    const { $schema: _dialect, ...schema } = inputSchema;
    if (schema.type !== 'object') refuse(`The input of "${name}"`, 'an object, as models send no other', schema.type);
    return {
      ...{ name, description, inputSchema: schema },
      async call(input, invocation) {
        const call = callOf(name, input, invocation);
        const key = keyOf(call);
        const known = key === undefined ? undefined : ended.get(key);
        if (key) ended.delete(key);
        return known ?? send(call, invocation.signal);
      },
      async mustPause(input, invocation) {
        const call = callOf(name, input, invocation);
        const report = await send(call, invocation.signal);
        const key = keyOf(call);
        if (key && report.status !== 'pending') ended.set(key, report);
        return report.status === 'pending';
      },
    };
  });
}
