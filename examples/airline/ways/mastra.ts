import { join } from 'node:path';
import { Agent } from '@mastra/core/agent';
import { Mastra } from '@mastra/core/mastra';
import { RequestContext } from '@mastra/core/request-context';
import { LibSQLStore } from '@mastra/libsql';
import { guardTools } from 'countersign/mastra';
import { scriptedModel } from './scripted-model.js';
import type { Script, Turn, Way } from './way.js';

process.env.MASTRA_TELEMETRY_DISABLED = '1';

const scriptIn = (context?: { get(key: string): unknown }): Script => context?.get('script') as Script;
const contextOf = (script: Script): RequestContext => new RequestContext<unknown>([['script', script]]);

const turnOf = ({ finishReason, runId: saved, suspendPayload, text }: Awaited<ReturnType<Agent['generate']>>): Turn =>
  finishReason === 'suspended' && saved ? { saved, runId: suspendPayload.suspendPayload.runId } : { said: text };

export const way: Way = async (access, directory) => {
  // An agent with a memory has a thread, and needs no `conversation`.
  const tools = await guardTools({ ...access, conversation: (call) => scriptIn(call.requestContext).conversation });
  const support = new Agent({
    ...{ id: 'support', name: 'support', instructions: 'Help the customer.', tools },
    model: ({ requestContext }) => scriptedModel(scriptIn(requestContext)),
  });
  const storage = new LibSQLStore({ id: 'support', url: `file:${join(directory, 'mastra.db')}` });
  const agent = new Mastra({ agents: { support }, storage, logger: false }).getAgent('support');
  return {
    start: async (script) =>
      turnOf(await agent.generate('Please see to my trip.', { requestContext: contextOf(script) })),
    resume: async (script, runId) =>
      turnOf(await agent.resumeGenerate({ approved: true }, { runId, requestContext: contextOf(script) })),
  };
};
