import { useCallback, useEffect, useState } from 'preact/hooks';
import type { Verdict } from '../../../workflows/core/protocol/record.js';
import type { Cancellation, QueuedAnswer } from '../../types.js';
import type { AnswerBody, ErrorBody } from '../api-types.js';

export type Fault = ErrorBody['error'];

const OFFLINE: Fault = { code: 'offline', message: 'The inbox cannot be reached.' };
const SLOW: Fault = { code: 'slow', message: 'The inbox is taking long to answer.' };
const SLOW_MS = 4000;
const SIGN_OUT_MS = 10_000;
const RETRY_MS = 10_000;
const TAB = Math.random().toString(36).slice(2);

/** Whom the inbox served this page to. */
export const shownPerson = (): string => document.getElementById('app')?.dataset.person ?? '';

async function call<Body extends object>(path: string, init: RequestInit): Promise<Body | ErrorBody> {
  try {
    const person = encodeURIComponent(shownPerson());
    const headers = { 'content-type': 'application/json', 'countersign-tab': TAB, 'countersign-person': person };
    const response = await fetch(path, { ...init, headers });
    return (await response.json()) as Body | ErrorBody;
  } catch {
    return { error: OFFLINE };
  }
}

export const postAnswer = (body: AnswerBody): Promise<Verdict | ErrorBody> =>
  call('/api/answers', { method: 'POST', body: JSON.stringify(body) });

export const postWithdrawal = (runId: string): Promise<Cancellation | ErrorBody> =>
  call('/api/withdrawals', { method: 'POST', body: JSON.stringify({ runId }) });

export const getVerdict = (queued: QueuedAnswer): Promise<Verdict | ErrorBody> =>
  call(`/api/verdict?${new URLSearchParams({ ...queued })}`, {});

/** One verdict, or one fault, for each. */
export async function postMany(path: string, bodies: (AnswerBody | QueuedAnswer)[]): Promise<(Verdict | ErrorBody)[]> {
  const reply = await call<{ items: (Verdict | ErrorBody)[] }>(path, { method: 'POST', body: JSON.stringify(bodies) });
  return 'error' in reply ? bodies.map(() => reply) : reply.items;
}

/** Whether it worked. */
export async function signOut(): Promise<boolean> {
  const init = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    signal: AbortSignal.timeout(SIGN_OUT_MS),
  };
  const response = await fetch('/auth/sign-out', init).catch(() => undefined);
  return response?.status === 204;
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
    // A fault that is already shown says more.
    const warn = (): void =>
      setState((old) => (old.path === path ? { ...old, fault: old.fault ?? SLOW } : { path, fault: SLOW }));
    async function load(): Promise<void> {
      const slow = setTimeout(warn, SLOW_MS);
      const reply = await call<Body>(path, { signal });
      clearTimeout(slow);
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
