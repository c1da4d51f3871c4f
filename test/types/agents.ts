// The callbacks of `mcp` and `llm` agents get their types from the task or job that they stand in.
import { job, source, task } from 'countersign';
import { llm } from 'countersign/llm';
import { mcp } from 'countersign/mcp';
import { z } from 'zod';

const input = z.object({ version: z.string() });
const files = mcp({ command: 'files' });
const model = 'small';

const changes = source({
  name: 'read_changes',
  input,
  output: z.string(),
  read: files.tool('read', { arguments: ({ version }) => ({ path: version.trim() }) }),
});

const draft = task({
  name: 'write',
  input,
  needs: { changes },
  output: z.object({ text: z.string() }),
  agents: {
    model: llm({ model, prompt: ({ version }, { changes }) => version + changes.trim() }),
    // @ts-expect-error The task needs no such step.
    tool: files.tool('write', { arguments: (_input, { order }) => ({ order }) }),
  },
});

job({
  name: 'announce',
  input,
  steps: { changes, draft },
  plan: { agents: { model: llm({ model, prompt: (_input, { steps }) => steps.map(({ name }) => name).join() }) } },
  review: {
    checks: { empty: ({ draft }) => draft.text === '' },
    reviewer: {
      criteria: { kind: 'It is kind.' },
      agents: { model: llm({ model, prompt: (_input, { draft }) => draft.text }) },
    },
  },
  confirm: { ask: () => 'Save it?' },
  action: { run: files.action('write', { arguments: ({ draft }) => ({ content: draft.text }) }) },
});
