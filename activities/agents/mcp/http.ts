import { setTimeout as delay } from 'node:timers/promises';
import { type JSONRPCMessage, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { isObject } from '../../../workflows/core/values/json.js';
import { withoutFetchTimeouts } from '../fetch-timeouts.js';
import type { McpUrl } from './address.js';
import { withJsonRewritten } from './http-body.js';
import { readMessage, type ServerHooks } from './read-message.js';

const GOODBYE_MS = 1000;

/** Outside the range that JSON-RPC reserves. Only this file makes it up; it never crosses the wire. */
export const STREAM_BROKE = -1_000_001;

type SendOptions = Parameters<StreamableHTTPClientTransport['send']>[1];

export class HttpTransport extends StreamableHTTPClientTransport {
  /** By request id. In the 2025 revisions a cancelled request is never answered, and nothing else would end it. */
  readonly #unanswered: Map<unknown, AbortController>;

  constructor({ url, headers }: McpUrl, hooks: ServerHooks) {
    const unanswered = new Map<unknown, AbortController>();
    function rewrite(text: string): string {
      try {
        const message = readMessage(text, hooks);
        if (isObject(message) && !('method' in message)) unanswered.delete(message.id);
        return JSON.stringify(message);
      } catch {
        // The SDK says what is wrong with it.
        return text;
      }
    }
    super(new URL(url), {
      requestInit: { headers },
      fetch: async (to, init) => withJsonRewritten(await withoutFetchTimeouts(() => fetch(to, init)), rewrite),
    });
    this.#unanswered = unanswered;
  }

  override async send(message: JSONRPCMessage, options?: SendOptions): Promise<void> {
    if (!('method' in message) || options?.onRequestStreamEnd) return super.send(message, options);
    if ('id' in message) return this.#request(message, options);
    const cancelled = message.method === 'notifications/cancelled' ? message.params?.requestId : undefined;
    await super.send(message, options).finally(() => this.#unanswered.get(cancelled)?.abort());
  }

  override async close(): Promise<void> {
    // A server that misses the goodbye only keeps the session until it expires.
    await Promise.race([this.terminateSession().catch(() => {}), delay(GOODBYE_MS, undefined, { ref: false })]);
    await super.close();
  }

  async #request(message: JSONRPCMessage & { id: string | number }, options?: SendOptions): Promise<void> {
    const { id } = message;
    const forget = (): void => void this.#unanswered.delete(id);
    const abandon = new AbortController();
    const requestSignal = options?.requestSignal ?? abandon.signal;
    this.#unanswered.set(id, abandon);
    requestSignal.addEventListener('abort', forget);
    // The SDK leaves a request waiting after its stream has ended. An answered request ignores this second answer.
    const onRequestStreamEnd = (): void => {
      forget();
      const error = { code: STREAM_BROKE, message: 'the connection broke before the server answered' };
      this.onmessage?.({ jsonrpc: '2.0', id, error });
    };
    await super.send(message, { ...options, requestSignal, onRequestStreamEnd }).catch((error: unknown) => {
      forget();
      throw error;
    });
  }
}
