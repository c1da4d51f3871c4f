import {
  INTERNAL_ERROR,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type ProgressToken,
  type RequestId,
  type Transport,
} from '@modelcontextprotocol/server';

interface Relayed {
  agent: Transport;
  id: RequestId;
  progressToken?: ProgressToken;
}

/** `take` sees each incoming message first, and says whether it has dealt with it. */
export function intercept(transport: Transport, take: (message: JSONRPCMessage) => boolean): void {
  const { onmessage } = transport;
  transport.onmessage = (message, extra) => {
    if (!take(message)) onmessage?.(message, extra);
  };
}

/** Whoever has gone needs no message, and a lost upstream is reported through `fail`. */
const post = (to: Transport, message: JSONRPCMessage, relatedRequestId?: RequestId): void =>
  void to.send(message, { relatedRequestId }).catch(() => {});

/**
 * Carries allowed calls to one upstream connection and back as bare messages, for two sides that need no translation.
 * The SDK's server and client would together cost more than the call itself.
 */
export class Relay {
  readonly #upstream: Transport;
  /** By the id that the upstream knows. It is text, and the SDK's own ids on this connection are numbers. */
  readonly #calls = new Map<unknown, Relayed>();
  #count = 0;

  constructor(upstream: Transport) {
    this.#upstream = upstream;
    intercept(upstream, (message) => this.#passBack(message));
  }

  call(agent: Transport, { id, params: { name, arguments: values, _meta } = {} }: JSONRPCRequest): void {
    const ownId = `relay-${++this.#count}`;
    const progressToken = _meta?.progressToken;
    this.#calls.set(ownId, { agent, id, progressToken });
    const meta = progressToken === undefined ? _meta : { ..._meta, progressToken: ownId };
    const params = { name, arguments: values, _meta: meta };
    post(this.#upstream, { jsonrpc: '2.0', id: ownId, method: 'tools/call', params });
  }

  /** Says whether the call was one of these. */
  cancel(agent: Transport, params: Record<string, unknown> = {}): boolean {
    const [requestId] = [...this.#calls].find(([, call]) => call.agent === agent && call.id === params.requestId) ?? [];
    if (!this.#calls.delete(requestId)) return false;
    post(this.#upstream, { jsonrpc: '2.0', method: 'notifications/cancelled', params: { ...params, requestId } });
    return true;
  }

  fail(message: string): void {
    const error = { code: INTERNAL_ERROR, message };
    for (const { agent, id } of this.#calls.values()) post(agent, { jsonrpc: '2.0', id, error });
    this.#calls.clear();
  }

  #passBack(message: JSONRPCMessage): boolean {
    if ('method' in message) {
      const call = message.method === 'notifications/progress' && this.#calls.get(message.params?.progressToken);
      if (!call) return false;
      post(call.agent, { ...message, params: { ...message.params, progressToken: call.progressToken } }, call.id);
      return true;
    }
    const call = this.#calls.get(message.id);
    if (call) post(call.agent, { ...message, id: call.id });
    return this.#calls.delete(message.id);
  }
}
