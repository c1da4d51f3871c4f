import { type RunningWorker, type StartWorkerOptions, startWorker } from '../serving/start-worker.js';

const RETRY_MS = 5000;

export interface KeptWorker {
  /** Tries at once if there is none. */
  running(): Promise<RunningWorker>;
  stop(): Promise<void>;
}

/** A desktop client often starts before Temporal does, and calls may have been approved meanwhile. So it keeps trying. */
export function keepWorker(options: StartWorkerOptions, warn: (message: string) => void): KeptWorker {
  let worker: Promise<RunningWorker> | undefined;
  let warned = '';

  function running(): Promise<RunningWorker> {
    if (worker) return worker;
    worker = startWorker(options);
    worker
      .then(({ stopped }) => stopped)
      .catch(({ message }: Error) => {
        worker = undefined;
        if (message !== warned) warn(`Calls that need approval fail for now. ${message}`);
        warned = message;
      });
    return worker;
  }

  void running();
  const retrying = setInterval(running, RETRY_MS).unref();
  return {
    running,
    async stop() {
      clearInterval(retrying);
      await (await worker?.catch(() => undefined))?.stop();
    },
  };
}
