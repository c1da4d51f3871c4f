import { once } from 'node:events';
import { type CallToolResult, ProtocolError } from '@modelcontextprotocol/server';
import { explained } from '../../client/temporal/faults.js';
import { describeEnding } from '../../client/tools/describe-ending.js';
import type { GatedCalls, GatedInput, ToolCall } from '../../client/tools/gated-calls.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { notice, pending, replyTo } from './agent-replies.js';
import type { KeptReplies } from './kept-replies.js';

export interface GateOptions {
  /** Connects to Temporal, if that has not been done. */
  calls(): Promise<GatedCalls>;
  /** Throws where the upstream has no such tool, or the arguments do not fit it. */
  validate(call: ToolCall): Promise<void>;
  replies: KeptReplies;
  /** How long the agent is kept waiting before it hears "pending". */
  waitMs: number;
}

/** Holds calls until people have decided. An agent that stops waiting leaves its call as it is. */
export interface Gate {
  call(call: ToolCall, signal: AbortSignal): Promise<CallToolResult>;
  collect(id: string, signal: AbortSignal): Promise<CallToolResult>;
}

type Find = (calls: GatedCalls) => Promise<{ id: string; replay: boolean }>;

export function createGate({ calls: connect, validate, replies, waitMs }: GateOptions): Gate {
  async function inputOf(call: ToolCall, last?: RunRecord): Promise<GatedInput> {
    await validate(call);
    return { ...call, repeats: last && `An identical call ${describeEnding(last)}` };
  }

  async function reply(find: Find, cancelled: AbortSignal): Promise<CallToolResult> {
    const patience = new AbortController();
    const giveUp = (): void => patience.abort();
    const timer = setTimeout(giveUp, waitMs);
    cancelled.addEventListener('abort', giveUp);
    let found: string | undefined;
    let latest: RunRecord | undefined;

    const soFar = (): CallToolResult =>
      found
        ? pending(found, latest)
        : notice(
            'pending',
            'Pending: the call is still being looked up. Make the same call again; it cannot run twice.',
          );

    async function follow(): Promise<CallToolResult> {
      const calls = await connect();
      const { id, replay } = await find(calls);
      found = id;
      for await (const record of calls.watch(id, patience.signal)) {
        latest = record;
        if (record.endedAt || record.status === 'action_unknown') {
          return replyTo(id, record, record.action && replies.of(record.action), replay);
        }
      }
      return soFar();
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

  return {
    call: (call, signal) => reply((calls) => calls.enter(call, (last) => inputOf(call, last)), signal),
    collect: (id, signal) =>
      reply(async (calls) => {
        if (await calls.get(id)) return { id, replay: false };
        throw new CountersignError('invalid_input', 'This gateway has no call with that id.');
      }, signal),
  };
}
