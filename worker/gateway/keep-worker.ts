import { type RunningWorker, type StartWorkerOptions, startWorker } from '../serving/start-worker.js';

const RETRY_MS = 5000;

export interface KeptWorker {
  /** Tries at once if there is none. */
  running(): Promise<RunningWorker>;
  stop(): Promise<void>;
}

/**
 * A desktop client often starts before Temporal does, and calls may have been approved meanwhile. So it keeps trying.
 *
 * @param keysNow Throws while there is none to trust. A worker is replaced once it gives others.
 */
export function keepWorker(
  options: StartWorkerOptions,
  keysNow: () => string[],
  warn: (message: string) => void,
): KeptWorker {
  let kept: { worker: Promise<RunningWorker>; keys: string } | undefined;
  let warned = '';

  const stop = async (worker?: Promise<RunningWorker>): Promise<void> => (await worker?.catch(() => undefined))?.stop();

  function report({ message }: Error): void {
    if (message !== warned) warn(`Calls that need approval fail for now. ${message}`);
    warned = message;
  }

  async function running(): Promise<RunningWorker> {
    const publicKeys = keysNow();
    const keys = publicKeys.join();
    if (kept?.keys === keys) return kept.worker;
    const worker = stop(kept?.worker).then(() => startWorker({ ...options, publicKeys }));
    kept = { worker, keys };
    worker
      .then(({ stopped }) => stopped)
      .catch((error: Error) => {
        if (kept?.worker === worker) kept = undefined;
        report(error);
      });
    return worker;
  }

  const tryNow = (): void => void running().catch(report);
  tryNow();
  const retrying = setInterval(tryNow, RETRY_MS).unref();
  return {
    running,
    async stop() {
      clearInterval(retrying);
      await stop(kept?.worker);
    },
  };
}
