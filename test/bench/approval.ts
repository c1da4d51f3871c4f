/**
 * `npm run bench:approval`: an agent with a scripted model calls a tool, pauses, is approved at once and goes on. Each
 * framework's own approval stands beside a guard, in the same agent with the same storage.
 */

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { guard } from 'countersign';
import { connect } from 'countersign/client';
import { startWorker } from 'countersign/worker';
import { z } from 'zod';
import { installFrameworks } from '../../examples/airline/install-frameworks.js';
import { scriptedModel } from '../../examples/airline/ways/scripted-model.js';
import { withServer } from '../../examples/support/server.js';
import { readCounts } from './counts.mjs';
import { median, newFolder, rounded } from './sides/harness.js';

const { passes } = readCounts({ passes: 30 });
process.env.MASTRA_TELEMETRY_DISABLED = '1';
installFrameworks();

const input = z.object({ order: z.string() });
const paid = [];
const run = ({ order }) => `Payment ${paid.push(order)}`;
const pay = guard({
  name: 'pay',
  input,
  confirm: { ask: () => 'Pay?', approvers: ['lead'] },
  action: { run: ({ draft }) => run(draft) },
});

/** Each of these gives the framework's two sides. A side starts an agent, and gives what resumes it. */
async function langGraph(access) {
  const { AIMessage } = await import('@langchain/core/messages');
  const { tool } = await import('@langchain/core/tools');
  const { Command, interrupt, MemorySaver, MessagesAnnotation, StateGraph } = await import('@langchain/langgraph');
  const { ToolNode } = await import('@langchain/langgraph/prebuilt');
  const { guardTools } = await import('countersign/langchain');
  function sideOf(tools) {
    const graph = new StateGraph(MessagesAnnotation)
      .addNode('tools', new ToolNode(tools))
      .addEdge('__start__', 'tools')
      .compile({ checkpointer: new MemorySaver() });
    return async (order) => {
      const config = { configurable: { thread_id: order } };
      const call = new AIMessage({ content: '', tool_calls: [{ id: 'call_0', name: 'pay', args: { order } }] });
      await graph.invoke({ messages: [call] }, config);
      return () => graph.invoke(new Command({ resume: true }), config);
    };
  }
  const own = tool((args) => interrupt('Pay?') && run(args), { name: 'pay', description: 'Pay', schema: input });
  return { 'LangGraph, interrupt': sideOf([own]), 'LangGraph, guard': sideOf(await guardTools(access)) };
}

async function mastra(access) {
  const { Agent } = await import('@mastra/core/agent');
  const { Mastra } = await import('@mastra/core/mastra');
  const { createTool } = await import('@mastra/core/tools');
  const { LibSQLStore } = await import('@mastra/libsql');
  const { guardTools } = await import('countersign/mastra');
  function sideOf(tools, resume) {
    let script;
    const payer = new Agent({
      id: 'payer',
      name: 'payer',
      instructions: 'Pay.',
      tools,
      model: () => scriptedModel(script),
    });
    const storage = new LibSQLStore({ id: 'bench', url: `file:${newFolder()}/mastra.db` });
    const agent = new Mastra({ agents: { payer }, storage, logger: false }).getAgent('payer');
    return async (order) => {
      script = { tool: 'pay', arguments: { order } };
      const { runId } = await agent.generate('Pay.');
      return () => resume(agent, runId);
    };
  }
  const execute = async (args) => run(args);
  const own = createTool({ id: 'pay', description: 'Pay', inputSchema: input, requireApproval: true, execute });
  return {
    'Mastra, requireApproval': sideOf({ pay: own }, (agent, runId) => agent.approveToolCallGenerate({ runId })),
    'Mastra, guard': sideOf(await guardTools(access), (agent, runId) => agent.resumeGenerate({}, { runId })),
  };
}

await withServer(async ({ address }) => {
  const worker = await startWorker({ jobs: [pay], address, namespace: 'default' });
  const client = await connect({ address, namespace: 'default' });
  const pending = [];
  const access = { client, agent: 'bot', guards: [pay], conversation: 'one', onPending: (one) => pending.push(one) };
  const sides = { ...(await langGraph(access)), ...(await mastra(access)) };

  async function measure(side) {
    const [order, startMs] = [randomUUID(), performance.now()];
    const resume = await side(order);
    const pausedMs = performance.now() - startMs;
    assert.deepEqual(paid, []);
    for (const { runId, requestId } of pending.splice(0))
      await client.answer({ runId, requestId, answer: 'yes', by: 'lead' });
    await resume();
    assert.deepEqual(paid.splice(0), [order]);
    return { pausedMs, doneMs: performance.now() - startMs };
  }

  const names = Object.keys(sides);
  const turns = [];
  // The first pass warms them up.
  for (let pass = 0; pass <= passes; pass++) {
    const turn = {};
    for (const name of pass % 2 ? names : names.toReversed()) turn[name] = await measure(sides[name]);
    if (pass > 0) turns.push(turn);
  }
  const typical = (name, field) => rounded(median(turns.map((turn) => turn[name][field])));
  const rowOf = (name) => ({ 'ms until paused': typical(name, 'pausedMs'), 'ms in all': typical(name, 'doneMs') });
  console.table(Object.fromEntries(names.map((name) => [name, rowOf(name)])));
  await client.close();
  await worker.stop();
});
