import { useCallback, useEffect, useState } from 'preact/hooks';
import type { Verdict } from '../../../workflows/core/protocol/record.js';
import type { QueuedAnswer } from '../../types.js';
import type { AnswerBody, ErrorBody } from '../api-types.js';

export type Fault = ErrorBody['error'];

const OFFLINE: Fault = { code: 'offline', message: 'The inbox cannot be reached.' };
const RETRY_MS = 10_000;
const TAB = Math.random().toString(36).slice(2);

async function call<Body extends object>(path: string, init: RequestInit): Promise<Body | ErrorBody> {
  try {
    const headers = { 'content-type': 'application/json', 'countersign-tab': TAB };
    const response = await fetch(path, { ...init, headers });
    return (await response.json()) as Body | ErrorBody;
  } catch {
    return { error: OFFLINE };
  }
}

export const postAnswer = (body: AnswerBody): Promise<Verdict | ErrorBody> =>
  call('/api/answers', { method: 'POST', body: JSON.stringify(body) });

export const getVerdict = (queued: QueuedAnswer): Promise<Verdict | ErrorBody> =>
  call(`/api/verdict?${new URLSearchParams({ ...queued })}`, {});

export async function signOut(): Promise<void> {
  const response = await fetch('/auth/sign-out', { method: 'POST', headers: { 'content-type': 'application/json' } });
  if (response.ok) location.assign('/signed-out');
}

export interface Loaded<Body> {
  /** The last good reply. It stays through a fault, so that a page does not vanish under its reader. */
  body?: Body;
  fault?: Fault;
  reload(): void;
}

/** Loads `path`, and again whenever `refreshAfterMs` says, while the page is in view. */
export function useApi<Body extends object>(
  path: string,
  refreshAfterMs?: (body: Body) => number | undefined,
): Loaded<Body> {
  const [state, setState] = useState<{ path?: string; body?: Body; fault?: Fault }>({});
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    const stopper = new AbortController();
    const { signal } = stopper;
    let timer: number | undefined;
    async function load(): Promise<void> {
      const reply = await call<Body>(path, { signal });
      if (signal.aborted) return;
      const failed = 'error' in reply;
      setState((old) => (failed ? { ...(old.path === path && old), path, fault: reply.error } : { path, body: reply }));
      const wait = failed ? RETRY_MS : refreshAfterMs?.(reply);
      if (wait !== undefined) timer = window.setTimeout(loadWhenSeen, wait);
    }
    function loadWhenSeen(): void {
      if (document.hidden) document.addEventListener('visibilitychange', loadWhenSeen, { once: true, signal });
      else void load();
    }
    void load();
    return () => {
      stopper.abort();
      clearTimeout(timer);
    };
  }, [path, reloads]);

  const reload = useCallback(() => setReloads((count) => count + 1), []);
  return state.path === path ? { body: state.body, fault: state.fault, reload } : { reload };
}
