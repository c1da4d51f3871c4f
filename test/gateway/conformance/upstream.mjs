// The tools, resources and prompts that the official conformance suite asks a server for, by the names that it uses.
import { setTimeout as delay } from 'node:timers/promises';
import { McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const bytes = Buffer.from('stand-in bytes').toString('base64');
const text = (value) => ({ type: 'text', text: value });
const image = { type: 'image', mimeType: 'image/png', data: bytes };
const embedded = (uri) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text: 'Embedded' } });

async function thrice(step) {
  for (const progress of [0, 50, 100]) await step(progress).then(() => delay(50));
  return [text('Done')];
}

const tools = {
  test_simple_text: () => [text('Text')],
  test_image_content: () => [image],
  test_audio_content: () => [{ type: 'audio', mimeType: 'audio/wav', data: bytes }],
  test_embedded_resource: () => [embedded('test://embedded-resource')],
  test_multiple_content_types: () => [text('Text'), image, embedded('test://mixed-content-resource')],
  test_error_handling: () => Promise.reject(new Error('Failed on purpose')),
  test_tool_with_logging: ({ log }) => thrice((progress) => log('info', `At ${progress}`)),
  test_tool_with_progress: ({ notify, _meta: { progressToken } }) =>
    thrice((progress) => notify({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } })),
};

const prompts = {
  test_simple_prompt: [{}, () => [text('Prompt')]],
  test_prompt_with_arguments: [{ arg1: z.string(), arg2: z.string() }, ({ arg1, arg2 }) => [text(`${arg1} ${arg2}`)]],
  test_prompt_with_embedded_resource: [{ resourceUri: z.string() }, ({ resourceUri }) => [embedded(resourceUri)]],
  test_prompt_with_image: [{}, () => [image, text('Describe it')]],
};

serveStdio(() => {
  const capabilities = { logging: {}, completions: {}, resources: { subscribe: true } };
  const server = new McpServer({ name: 'conformance', version: '1' }, { capabilities });
  for (const [name, run] of Object.entries(tools)) {
    server.registerTool(name, { description: name }, async ({ mcpReq }) => ({ content: await run(mcpReq) }));
  }
  for (const [name, [shape, write]] of Object.entries(prompts)) {
    server.registerPrompt(name, { description: name, argsSchema: z.object(shape) }, (values) => ({
      messages: write(values).map((content) => ({ role: 'user', content })),
    }));
  }
  const resource = (name, uri, read) =>
    server.registerResource(name, uri, { description: name }, ({ href }, values) => ({
      contents: [{ uri: href, ...read(values) }],
    }));
  resource('text', 'test://static-text', () => ({ mimeType: 'text/plain', text: 'Text' }));
  resource('binary', 'test://static-binary', () => ({ mimeType: 'image/png', blob: bytes }));
  resource('template', new ResourceTemplate('test://template/{id}/data', {}), ({ id }) => ({ text: `Data of ${id}` }));
  server.server.setRequestHandler('resources/subscribe', () => ({}));
  server.server.setRequestHandler('resources/unsubscribe', () => ({}));
  server.server.setRequestHandler('completion/complete', () => ({ completion: { values: ['paris'] } }));
  return server;
});
