import { setTimeout as delay } from 'node:timers/promises';
import { type JSONRPCMessage, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { McpUrl } from './address.js';

const GOODBYE_MS = 1000;

/** Outside the range that JSON-RPC reserves. Only this file makes it up; it never crosses the wire. */
export const STREAM_BROKE = -1_000_001;

type SendOptions = Parameters<StreamableHTTPClientTransport['send']>[1];

export class HttpTransport extends StreamableHTTPClientTransport {
  constructor({ url, headers }: McpUrl) {
    super(new URL(url), { requestInit: { headers } });
  }

  /** The SDK leaves a request waiting after its stream has ended. An answered request ignores this second answer. */
  override send(message: JSONRPCMessage, options?: SendOptions): Promise<void> {
    if (!('method' in message && 'id' in message) || options?.onRequestStreamEnd) return super.send(message, options);
    const error = { code: STREAM_BROKE, message: 'the connection broke before the server answered' };
    return super.send(message, {
      ...options,
      onRequestStreamEnd: () => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error }),
    });
  }

  override async close(): Promise<void> {
    // A server that misses the goodbye only keeps the session until it expires.
    await Promise.race([this.terminateSession().catch(() => {}), delay(GOODBYE_MS, undefined, { ref: false })]);
    await super.close();
  }
}
