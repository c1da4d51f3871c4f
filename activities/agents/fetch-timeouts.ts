/** Node's `fetch` gives up after five minutes of silence. A model or a tool may take longer, and its task has a time-out of its own. */

import { AsyncLocalStorage } from 'node:async_hooks';
import { type Dispatcher, getGlobalDispatcher, setGlobalDispatcher } from 'undici';

const unlimited = new AsyncLocalStorage<true>();
let installed: Dispatcher | undefined;

/**
 * Lifts that limit for the requests that `call` makes, and for no others. A provider calls `fetch` itself and takes no
 * dispatcher for one call, so this goes in front of the process's dispatcher, which may be a proxy's.
 */
export function withoutFetchTimeouts<Result>(call: () => Promise<Result>): Promise<Result> {
  if (getGlobalDispatcher() !== installed) {
    installed = getGlobalDispatcher().compose(
      (dispatch) => (request, handler) =>
        dispatch(unlimited.getStore() ? { ...request, headersTimeout: 0, bodyTimeout: 0 } : request, handler),
    );
    setGlobalDispatcher(installed);
  }
  return unlimited.run(true, call);
}
