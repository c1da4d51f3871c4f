/** The refund on LangGraph.js. Each step's checkpoint is on the disk before the next step begins. */

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Annotation, Command, END, interrupt, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { shopWith } from '../sides/shop.mjs';

export async function open({ folder, ...settings }) {
  const shop = shopWith(settings);
  const checkpointer = SqliteSaver.fromConnString(join(folder, 'langgraph.db'));
  checkpointer.db.pragma('journal_mode = WAL');
  checkpointer.db.pragma('synchronous = FULL');

  const fields = ['input', 'steps', 'order', 'rule', 'draft', 'problems', 'round', 'approved', 'paid'];
  const readOrder = async ({ input }) => ({ order: await shop.readOrder(input) });
  const readRule = async ({ input }) => ({ rule: await shop.readRule(input) });
  const review = async ({ order, draft }) => ({ problems: await shop.review(order, draft) });
  const graph = new StateGraph(Annotation.Root(Object.fromEntries(fields.map((field) => [field, Annotation()]))))
    .addNode('plan', async ({ round }) => ({ steps: await shop.plan(), round: round + 1 }))
    .addNode('readOrder', readOrder)
    .addNode('readRule', readRule)
    .addNode('write', async ({ input, order, problems }) => ({ draft: await shop.writeDraft(input, order, problems) }))
    .addNode('review', review)
    .addNode('notify', ({ input }) => shop.notify(input.orderId))
    .addNode('confirm', () => ({ approved: interrupt('Refund?') }))
    .addNode('rereadOrder', readOrder)
    .addNode('rereadRule', readRule)
    .addNode('recheck', review)
    .addNode('pay', ({ draft }) => shop.pay(draft).then(() => ({ paid: true })))
    .addEdge(START, 'plan')
    .addEdge('plan', 'readOrder')
    .addEdge('plan', 'readRule')
    .addEdge(['readOrder', 'readRule'], 'write')
    .addEdge('write', 'review')
    .addConditionalEdges('review', ({ problems, round }) =>
      problems.length === 0 ? 'notify' : round < 2 ? 'plan' : END,
    )
    .addEdge('notify', 'confirm')
    .addConditionalEdges('confirm', ({ approved }) => (approved ? ['rereadOrder', 'rereadRule'] : END))
    .addEdge(['rereadOrder', 'rereadRule'], 'recheck')
    .addConditionalEdges('recheck', ({ problems }) => (problems.length === 0 ? 'pay' : END))
    .compile({ checkpointer });

  return async (input) => {
    const config = { configurable: { thread_id: input.orderId }, durability: 'sync' };
    await graph.invoke({ input, problems: [], round: 0 }, config);
    const { paid, round } = await graph.invoke(new Command({ resume: true }), config);
    assert.deepEqual([paid, round, checkpointer.db.pragma('synchronous', { simple: true })], [true, 2, 2]);
  };
}
