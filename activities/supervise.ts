import { Context } from '@temporalio/activity';
import type { CallContext } from './definitions/agent.js';

export const HEARTBEAT_INTERVAL_MS = 2000;

export interface Supervision {
  timeoutMs: number;
  /** What each heartbeat carries to the activity's next attempt. */
  details?: unknown;
  /** An action is never cancelled. */
  cancellable: boolean;
}

/** Calls users' code with heartbeats and a time-out. It ends on time even if that code ignores its signal. */
export async function supervise<Result>(
  { timeoutMs, details, cancellable }: Supervision,
  work: (context: CallContext) => Result | Promise<Result>,
): Promise<Result> {
  const activity = Context.current();
  const controller = new AbortController();
  let over = false;
  const heartbeat = (): void => {
    if (!over && !activity.info.isLocal) activity.heartbeat(details);
  };
  const beating = setInterval(heartbeat, HEARTBEAT_INTERVAL_MS);
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<Result>((resolve, reject) => {
      const stop = (reason: unknown): void => {
        if (over) return;
        reject(reason);
        controller.abort(reason);
      };
      timer = setTimeout(() => stop(new Error(`Timed out after ${timeoutMs} ms.`)), timeoutMs);
      if (cancellable) activity.cancelled.catch(stop);
      Promise.resolve(work({ signal: controller.signal, heartbeat })).then(resolve, reject);
    });
  } finally {
    over = true;
    clearInterval(beating);
    clearTimeout(timer);
  }
}
