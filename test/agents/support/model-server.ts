import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { onTestFinished } from 'vitest';

export interface Reply {
  /** Sent as JSON, unless it is `text`. */
  answer?: unknown;
  text?: string;
  finish?: string;
  status?: number;
  headers?: Record<string, string>;
  hang?: boolean;
}

/** A mock of a provider's HTTP API, behind the real provider library. The last reply repeats. */
export async function modelServer(...replies: Reply[]) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const seen = { body: await json(request), at: Date.now(), closed: once(response, 'close') };
    const reply = replies[requests.length] ?? replies.at(-1);
    requests.push(seen);
    if (reply.hang) return;
    const message = { role: 'assistant', content: reply.text ?? JSON.stringify(reply.answer) };
    const body = reply.status
      ? { error: { message: reply.text ?? 'No.' } }
      : {
          choices: [{ message, finish_reason: reply.finish ?? 'stop' }],
          usage: { prompt_tokens: 1000, completion_tokens: 200 },
        };
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const baseURL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const provider = createOpenAICompatible({
    name: 'mock',
    baseURL,
    apiKey: 'sk-model-key',
    supportsStructuredOutputs: true,
  });
  return { model: provider('small'), baseURL, requests, stop };
}
