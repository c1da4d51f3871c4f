import { Context } from '@temporalio/activity';
import type { CallContext } from './definitions/agent.js';
import { Heartbeats } from './heartbeats.js';

export interface Supervision {
  timeoutMs: number;
  /** An action is never cancelled. */
  cancellable: boolean;
}

/** Calls users' code with heartbeats and a time-out. It ends on time even if that code ignores its signal. */
export async function supervise<Result>(
  { timeoutMs, cancellable }: Supervision,
  work: (context: CallContext) => Result | Promise<Result>,
): Promise<Result> {
  const heartbeats = Heartbeats.current();
  const controller = new AbortController();
  let over = false;
  const heartbeat = (): void => {
    if (!over) heartbeats.beat();
  };
  let timer: NodeJS.Timeout | undefined;
  const call = (): Promise<Result> =>
    new Promise<Result>((resolve, reject) => {
      const stop = (reason: unknown): void => {
        if (over) return;
        reject(reason);
        controller.abort(reason);
      };
      timer = setTimeout(() => stop(new Error(`Timed out after ${timeoutMs} ms.`)), timeoutMs);
      if (cancellable) Context.current().cancelled.catch((reason: unknown) => heartbeats.cancelled && stop(reason));
      Promise.resolve(work({ signal: controller.signal, heartbeat })).then(resolve, reject);
    });
  try {
    return await heartbeats.during(call, timeoutMs);
  } finally {
    over = true;
    clearTimeout(timer);
  }
}
