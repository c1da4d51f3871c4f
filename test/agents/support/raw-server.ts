import { fileURLToPath } from 'node:url';
import { listening } from './servers.js';

const DRAFT_04 = 'http://json-schema.org/draft-04/schema#';
const amount = { type: 'number', minimum: 0, exclusiveMinimum: true };

/** Each takes `{ amount: 1 }`. */
export const ODD_TOOLS = [
  { name: 'plain', inputSchema: { type: 'object', properties: { id: { type: 'integer', maximum: 2 ** 63 } } } },
  { name: 'any_of', inputSchema: { anyOf: [{ required: ['amount'] }, { required: ['share'] }] } },
  {
    name: 'draft_04',
    inputSchema: { $schema: DRAFT_04, id: 'pay', type: 'object', properties: { amount } },
    outputSchema: { $schema: DRAFT_04, type: 'object' },
  },
  { name: 'no_schema', description: null, annotations: { readOnlyHint: 'yes' }, outputSchema: { type: 'string' } },
  { name: 'nulls', inputSchema: { type: ['object', 'null'], properties: null, required: null }, outputSchema: null },
  { name: 'lost_ref', inputSchema: { type: 'object', properties: { amount: { $ref: '#/$defs/Gone' }, more: true } } },
  { name: 'python_pattern', inputSchema: { type: 'object', properties: { note: { pattern: '(?P<x>a)\\Z' } } } },
  { name: 'other_dialect', inputSchema: { $schema: 'urn:example:dialect', type: 'object' } },
  { name: 'async', inputSchema: { $async: true, type: 'object', required: ['amount'] } },
];

export const rawServer = {
  command: process.execPath,
  args: [fileURLToPath(new URL('raw-server.mjs', import.meta.url)), JSON.stringify([null, { name: 7 }, ...ODD_TOOLS])],
  env: {},
};

export async function rawHttpServer(contentType: string) {
  const { said } = await listening({ ...rawServer, args: [...rawServer.args, contentType] }, 'stdout', /\d/);
  return { url: `http://127.0.0.1:${Number.parseInt(said, 10)}/mcp` };
}
