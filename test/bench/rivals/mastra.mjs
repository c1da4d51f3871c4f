/** The refund on Mastra, with its snapshots in a libSQL file that is synced at each commit. */

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { createClient } from '@libsql/client';
import { Mastra } from '@mastra/core';
import { createStep, createWorkflow } from '@mastra/core/workflows';
import { LibSQLStore } from '@mastra/libsql';
import { z } from 'zod';
import { shopWith } from '../sides/shop.mjs';

const schemas = { inputSchema: z.any(), outputSchema: z.any() };

/** Each step adds to one state, which passes from step to step. */
const step = (id, work) =>
  createStep({
    id,
    ...schemas,
    execute: async (context) => ({ ...context.inputData, ...(await work(context.inputData, context)) }),
  });

export async function open({ folder, ...settings }) {
  const shop = shopWith(settings);
  const reads = (prefix) => [
    step(`${prefix}Order`, async ({ input }) => ({ order: await shop.readOrder(input) })),
    step(`${prefix}Rule`, async ({ input }) => ({ rule: await shop.readRule(input) })),
  ];
  const merged = (id, work) =>
    createStep({
      id,
      ...schemas,
      async execute({ inputData }) {
        const state = Object.assign({}, ...Object.values(inputData));
        return { ...state, ...(await work(state)) };
      },
    });
  const review = async ({ order, draft }) => ({ problems: await shop.review(order, draft) });

  const round = createWorkflow({ id: 'round', ...schemas })
    .then(step('plan', async ({ round }) => ({ steps: await shop.plan(), round: round + 1 })))
    .parallel(reads('read'))
    .then(
      merged('write', async ({ input, order, problems }) => ({ draft: await shop.writeDraft(input, order, problems) })),
    )
    .then(step('review', review))
    .commit();
  const confirm = createStep({
    id: 'confirm',
    ...schemas,
    execute: async ({ inputData, resumeData, suspend }) => (resumeData ? { ...inputData, ...resumeData } : suspend({})),
  });
  const refund = createWorkflow({ id: 'refund', ...schemas })
    .dountil(round, async ({ inputData }) => inputData.problems.length === 0 || inputData.round === 2)
    .then(step('notify', ({ input }) => shop.notify(input.orderId)))
    .then(confirm)
    .parallel(reads('reread'))
    .then(merged('recheck', review))
    .then(step('pay', ({ approved, problems, draft }) => approved && problems.length === 0 && shop.pay(draft)))
    .commit();

  const client = createClient({ url: `file:${join(folder, 'mastra.db')}` });
  const storage = new LibSQLStore({ id: 'bench', client });
  const workflow = new Mastra({ workflows: { refund }, storage, logger: false }).getWorkflow('refund');
  await storage.init();
  await client.execute('PRAGMA journal_mode = WAL');
  await client.execute('PRAGMA synchronous = FULL');

  return async (input) => {
    const run = await workflow.createRun();
    await run.start({ inputData: { input, problems: [], round: 0 } });
    const { status, result } = await run.resume({ step: 'confirm', resumeData: { approved: true } });
    const { synchronous } = (await client.execute('PRAGMA synchronous')).rows[0];
    assert.deepEqual([status, result.round, synchronous], ['success', 2, 2]);
  };
}
