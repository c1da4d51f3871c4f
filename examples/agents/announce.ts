// Reads a changelog through an MCP server, has a model write an announcement, and saves it once a person approves.
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { job, source, task } from 'countersign';
import { llm } from 'countersign/llm';
import { mcp } from 'countersign/mcp';
import { z } from 'zod';

const { MODEL_URL = 'http://127.0.0.1:8080/v1', MODEL_NAME = 'local', MODEL_API_KEY, FOLDER = '.' } = process.env;
const folder = resolve(FOLDER);
const filesystem = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
const input = z.object({ version: z.string().regex(/^[\d.]+$/) });

const files = mcp({ command: 'node', args: [filesystem, folder] });

const changes = source({
  name: 'read_changes',
  input,
  output: z.string(),
  read: files.tool('read_text_file', { arguments: () => ({ path: join(folder, 'CHANGELOG.md') }) }),
});

const provider = createOpenAICompatible({
  name: 'models',
  baseURL: MODEL_URL,
  apiKey: MODEL_API_KEY,
  supportsStructuredOutputs: true,
});
const model = llm({ model: provider(MODEL_NAME), price: { input: 3, output: 15 }, maxOutputTokens: 500 });

const draft = task({
  name: 'write_announcement',
  description: 'Announce this version to users in three sentences.',
  input,
  needs: { changes },
  output: z.object({ text: z.string() }),
  agents: { model },
});

export const announce = job({
  name: 'announce',
  input,
  steps: { changes, draft },
  budget: 0.5,
  review: {
    checks: { version_missing: ({ input, draft }) => !draft.text.includes(input.version) },
    reviewer: { criteria: { faithful: 'Every claim stands in the changelog.' }, agents: { model } },
  },
  lock: () => 'file:announcement.txt',
  confirm: { ask: ({ input }) => `Save the announcement of ${input.version}?` },
  action: {
    idempotent: true,
    run: files.action('write_file', {
      arguments: ({ draft }) => ({ path: join(folder, 'announcement.txt'), content: draft.text }),
    }),
  },
});
