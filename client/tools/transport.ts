/** How an agent's process reaches its guards. Nothing that this file imports may load a Temporal package. */

import type { JobDescription } from '../../workflows/core/protocol/start.js';
import type { CallReport } from './call-report.js';

export type { JobDescription };

export interface GuardedCall {
  /** The guard's name. */
  tool: string;
  arguments: unknown;
  /** The model's id for the call. Without one, an identical call can get the last one's reply for ten minutes. */
  callId?: string;
  /** Providers reuse call ids, so they count within one conversation. */
  conversation?: string;
  /** The person whom the agent acts for. They cannot approve the call. */
  onBehalfOf?: string;
}

export interface Wait {
  /** The longest wait, after which the report is `pending`. The default is 0. */
  waitMs?: number;
  /** With `asked`, the wait also ends as soon as people are asked. The default is `ended`. */
  until?: 'asked' | 'ended';
  /** Ends the wait, and leaves the run as it is. */
  signal?: AbortSignal;
}

/** One agent's way to its guards. It can never answer a request. An unknown tool, or another's run, is `not_found`. */
export interface ToolTransport {
  list(): Promise<JobDescription[]>;
  /** Starts the call's run, or finds it. It is always safe to repeat. Arguments that do not fit are `refused`. */
  call(call: GuardedCall, wait?: Wait): Promise<CallReport>;
  read(runId: string, wait?: Wait): Promise<CallReport>;
  /** Withdraws the call unless its action has started, and reports what is then true of it. */
  cancel(runId: string): Promise<CallReport>;
}
