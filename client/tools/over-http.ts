/** One agent's guards, through an inbox. Nothing that this file imports may load a Temporal package. */

import { setTimeout as sleep } from 'node:timers/promises';
import { CountersignError, type ErrorCode } from '../../workflows/core/values/error.js';
import { faultOfData } from '../../workflows/core/values/json.js';
import { refuse } from '../../workflows/core/values/options.js';
import { type CallReport, refusal } from './call-report.js';
import type { JobDescription, ToolTransport, Wait } from './transport.js';

export interface HttpAccess {
  /** The inbox's address. */
  url: string;
  /** From `countersign token`. */
  token: string;
}

/** The first request cannot be given up, since its reply names the run. Later ones stay within proxies' patience. */
const POLL_MS = { first: 1000, later: 25_000 };
const REPLY_MS = 60_000;
const RATE_LIMITED_TRIES = 7;
const PAUSE_MS = 1000;

const CODES: Record<string, ErrorCode> = {
  invalid_input: 'invalid_input',
  too_large: 'invalid_input',
  invalid_option: 'invalid_option',
  unauthorized: 'invalid_option',
  forbidden: 'invalid_option',
  wrong_host: 'invalid_option',
  key_conflict: 'key_conflict',
  not_found: 'not_found',
  no_worker: 'no_worker',
  not_set_up: 'not_set_up',
};

function originOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url?.hostname ?? '');
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLocal)) return url.origin;
  return refuse('url', "the inbox's address, with https:// unless it is on this machine", text);
}

function bearerOf(token: unknown): string {
  // The error of `fetch` for a header that it cannot send would quote the token.
  if (typeof token === 'string' && /^[\w.-]+$/.test(token.trim())) return `Bearer ${token.trim()}`;
  throw new CountersignError('invalid_option', 'token must be one that "countersign token" printed.');
}

const queryOf = (waitMs: number, until = 'ended'): string => `?wait=${Math.max(0, waitMs) / 1000}&until=${until}`;
const pathOf = (runId: string): string => `/runs/${encodeURIComponent(runId)}`;

const isAwaited = ({ status, requestId }: CallReport, until: Wait['until']): boolean =>
  status !== 'pending' || (until === 'asked' && requestId !== undefined);

export function overHttp({ url, token }: HttpAccess): ToolTransport {
  const origin = originOf(url);
  const headers = { authorization: bearerOf(token), 'content-type': 'application/json' };

  async function send<Reply>(method: string, path: string, body?: object, stop?: AbortSignal): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      const signal = AbortSignal.any([AbortSignal.timeout(REPLY_MS), ...(stop ? [stop] : [])]);
      const request = { method, headers, body: JSON.stringify(body), signal, redirect: 'error' } as const;
      const response = await fetch(`${origin}/v1${path}`, request).catch((cause: Error) => {
        const { message } = (cause.cause ?? cause) as Error;
        throw new CountersignError('unreachable', `The inbox at ${origin} does not answer. (${message})`, { cause });
      });
      const reply = (await response.json().catch(() => undefined)) as { error?: { code: string; message: string } };
      if (response.ok && reply) return reply as Reply;
      if (response.status !== 429 || tries === RATE_LIMITED_TRIES) {
        const { code = '', message = `${origin} replied with status ${response.status}, and not as an inbox does.` } =
          reply?.error ?? {};
        throw new CountersignError(CODES[code] ?? 'unreachable', message);
      }
      await sleep(Number(response.headers.get('retry-after')) * 1000 || PAUSE_MS, undefined, { signal: stop });
    }
  }

  async function follow(first: (query: string) => Promise<CallReport>, wait: Wait = {}): Promise<CallReport> {
    const { waitMs = 0, until, signal } = wait;
    const endMs = Date.now() + waitMs;
    let report = await first(queryOf(Math.min(waitMs, POLL_MS.first), until));
    while (report.runId && !isAwaited(report, until) && !signal?.aborted && Date.now() < endMs) {
      const askedMs = Date.now();
      const path = pathOf(report.runId) + queryOf(Math.min(endMs - askedMs, POLL_MS.later), until);
      try {
        report = await send('GET', path, undefined, signal);
      } catch (error) {
        // The call is on record and may yet run, so an inbox that restarts must not read as its failure.
        if (!signal?.aborted && (error as CountersignError).code !== 'unreachable') throw error;
      }
      const pauseMs = Math.min(askedMs + PAUSE_MS, endMs) - Date.now();
      if (pauseMs > 0 && !isAwaited(report, until)) await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
    return report;
  }

  return {
    list: async () => (await send<{ jobs: JobDescription[] }>('GET', '/jobs')).jobs,
    async call({ tool, arguments: input, callId, conversation, onBehalfOf }, wait) {
      // JSON would turn what it cannot hold, such as NaN, into something else.
      const fault = faultOfData(input);
      if (fault) return refusal([{ code: 'invalid_input', message: `The input ${fault}.` }]);
      const [path, body] = [`/jobs/${encodeURIComponent(tool)}/runs`, { input, callId, conversation, onBehalfOf }];
      const start = (query: string): Promise<CallReport> =>
        send<CallReport>('POST', path + query, body).catch((error: CountersignError) => {
          if (error.code !== 'invalid_input') throw error;
          return refusal([{ code: error.code, message: error.message }]);
        });
      return follow(start, wait);
    },
    read: (runId, wait) => follow((query) => send('GET', pathOf(runId) + query), wait),
    cancel: (runId) => send('DELETE', pathOf(runId)),
  };
}
