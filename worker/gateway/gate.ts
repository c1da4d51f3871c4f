import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type CallToolResult, ProtocolError, type Tool } from '@modelcontextprotocol/server';
import type { ClientContext } from '../../client/temporal/context.js';
import { explained } from '../../client/temporal/faults.js';
import { awaitReport } from '../../client/tools/await-report.js';
import { pendingReport } from '../../client/tools/call-report.js';
import { type Entered, GatedCalls, type GatedCallsOptions } from '../../client/tools/gated-calls.js';
import type { Countersign } from '../../client/types.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { describeEarlier, notice, pending, replyTo } from './agent-replies.js';
import { mayChangeThings } from './allow-rules.js';
import type { GatedInput } from './gateway-guard.js';
import type { KeptReplies } from './kept-replies.js';
import type { GatewayCall } from './policy.js';

export interface GateOptions extends GatedCallsOptions {
  /** Connects to Temporal, if that has not been done. */
  connect(): Promise<{ client: Countersign; context: ClientContext }>;
  /** Throws where the upstream has no such tool, or the arguments do not fit it. */
  validate(call: GatewayCall): Promise<void>;
  replies: KeptReplies;
  /** How long the agent is kept waiting before it hears "pending". */
  waitMs: number;
}

/** Holds calls until people have decided. An agent that stops waiting leaves its call as it is. */
export interface Gate {
  /** `tool` is as the upstream lists it, if it does. */
  call(call: GatewayCall, tool: Tool | undefined, signal: AbortSignal): Promise<CallToolResult>;
  collect(id: string, signal: AbortSignal): Promise<CallToolResult>;
}

type Find = (calls: GatedCalls) => Promise<Entered>;

/** For the last look at a run, after which even a silent Temporal means "pending". */
const LAST_LOOK_MS = 2000;

export function createGate({ connect, validate, replies, waitMs, ...options }: GateOptions): Gate {
  async function inputOf(call: GatewayCall, last?: RunRecord): Promise<GatedInput> {
    await validate(call);
    return { ...call, repeats: last && describeEarlier(last) };
  }

  async function reply(find: Find, cancelled: AbortSignal): Promise<CallToolResult> {
    const endMs = Date.now() + waitMs;
    const patience = new AbortController();
    const giveUp = (): void => patience.abort();
    const timer = setTimeout(giveUp, waitMs + LAST_LOOK_MS);
    cancelled.addEventListener('abort', giveUp);
    let found: string | undefined;

    const soFar = (): CallToolResult =>
      found
        ? pending(found, pendingReport())
        : notice(
            'pending',
            'Pending: the call is still being looked up. Make the same call again; it cannot run twice.',
          );

    async function follow(): Promise<CallToolResult> {
      const { client, context } = await connect();
      const calls = new GatedCalls(client, options);
      const { id, replay } = await find(calls);
      found = id;
      let record: RunRecord | undefined;
      const wait = { waitMs: Math.max(0, endMs - Date.now()), signal: patience.signal };
      const report = await awaitReport(context, calls.runIdOf(id), wait, (read) => {
        options.changes.noteRun(read);
        record = read;
      });
      if (!record || report.status === 'pending') return pending(id, report);
      return replyTo(id, record, record.action && replies.of(record.action), replay);
    }

    try {
      return await Promise.race([once(patience.signal, 'abort').then(soFar), follow()]);
    } catch (error) {
      if (error instanceof ProtocolError) throw error;
      // Once the call is on record it may yet run, so trouble in following it must not read as a refusal.
      if (found) return soFar();
      const { code, message } = explained(error) as NodeJS.ErrnoException;
      if (code === 'invalid_input') return notice('invalid', message);
      const advice = 'It is safe to make the same call again later.';
      return notice('unavailable', `The call needs approval, which cannot be had at the moment. ${advice} ${message}`);
    } finally {
      clearTimeout(timer);
    }
  }

  async function enter(calls: GatedCalls, call: GatewayCall, tool?: Tool): Promise<Entered> {
    const entered = await calls.enter(call, (last) => inputOf(call, last));
    if (!entered.replay || !tool || mayChangeThings(tool)) return entered;
    // A read that needed nobody is made again, since an old result could only mislead.
    const wasAutomatic = (await calls.get(entered.id))?.action?.approvedBy.length === 0;
    return wasAutomatic ? calls.enter({ ...call, callId: randomUUID() }, () => inputOf(call)) : entered;
  }

  return {
    call: (call, tool, signal) => reply((calls) => enter(calls, call, tool), signal),
    collect: (id, signal) =>
      reply(async (calls) => {
        if (await calls.get(id)) return { id, replay: false };
        throw new CountersignError('invalid_input', 'This gateway has no call with that id.');
      }, signal),
  };
}
