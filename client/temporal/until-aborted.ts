import { addAbortListener, setMaxListeners } from 'node:events';
import type { Client } from '@temporalio/client';

/** The SDK never removes its listener from a signal, so the calls get one that does not outlive them. */
export async function untilAborted<Reply>(
  temporal: Client,
  signal: AbortSignal,
  calls: () => Promise<Reply>,
): Promise<Reply> {
  const own = new AbortController();
  setMaxListeners(0, own.signal);
  const listening = addAbortListener(signal, () => own.abort());
  try {
    return await temporal.withAbortSignal(own.signal, calls);
  } finally {
    listening[Symbol.dispose]();
  }
}
