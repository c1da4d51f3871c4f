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
  /** Holds back the headers, or the rest of the body, until the promise resolves. */
  wait?: { before: 'headers' | 'body'; until: Promise<unknown> };
}

/** What OpenAI's guide to structured outputs lists as refused in strict mode. */
function breaksStrictMode(schema): boolean {
  const { type, properties = {}, required = [], items, anyOf = [], definitions = {}, format = 'date' } = schema;
  if (schema.$ref) return Object.keys(schema).length > 1;
  const faults = [
    !type && anyOf.length === 0,
    ['oneOf', 'allOf', 'not', 'propertyNames', 'default'].some((keyword) => keyword in schema),
    !/^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/.test(format),
    // The guide does not say so, but the API answers "regex lookaround is not supported".
    /\(\?<?[=!]/.test(schema.pattern ?? ''),
    type === 'object' && schema.additionalProperties !== false,
    Object.keys(properties).some((name) => !required.includes(name)),
  ];
  const parts = [...Object.values(properties), ...Object.values(definitions), ...anyOf, ...(items ? [items] : [])];
  return faults.includes(true) || parts.some(breaksStrictMode);
}

/** A mock of a provider's HTTP API, behind the real provider library. The last reply repeats. */
export async function modelServer(...replies: Reply[]) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const seen = { body: await json(request), at: Date.now(), closed: once(response, 'close') };
    const { strict, schema } = seen.body.response_format?.json_schema ?? {};
    const refused = strict && (schema.type !== 'object' || breaksStrictMode(schema));
    const reply: Reply = refused
      ? { status: 400, text: 'Invalid schema.' }
      : (replies[requests.length] ?? replies.at(-1));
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
    if (reply.wait?.before === 'body') response.write(' ');
    await reply.wait?.until;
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
