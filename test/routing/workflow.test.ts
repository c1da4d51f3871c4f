import type { Client, WorkflowHandle } from '@temporalio/client';
import { Runtime } from '@temporalio/worker';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { memoryIdOf, taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { type Batch, type Entry, MEMORY_QUERIES, MEMORY_SIGNALS } from '../../workflows/core/routing/messages.js';
import type { MemoryStart } from '../../workflows/routing/memory.js';
import { uniqueName } from '../support/server.js';
import { agentsOf, draftingJob, good, memoryOf, PATIENTLY, serving } from './support.js';

const success = (agent: string, task = 'write'): Entry => ({
  outcome: { task, agent, result: 'success', after: [], durationMs: 20 },
  at: Date.now(),
});

async function startMemory(start: MemoryStart = {}) {
  const name = uniqueName('memory');
  const { client } = await serving(draftingJob(name, { good }));
  const taskQueue = taskQueueOf(name);
  const options = { workflowId: memoryIdOf(taskQueue), taskQueue, args: [start] };
  const { firstExecutionRunId } = await client.temporal.workflow.start(WORKFLOWS.memory, options);
  const memory = memoryOf(client.temporal, name);
  return {
    name,
    client,
    memory,
    firstRunId: firstExecutionRunId,
    send: (batch: Batch) =>
      client.temporal.workflow.signalWithStart(WORKFLOWS.memory, {
        ...options,
        signal: MEMORY_SIGNALS.report,
        signalArgs: [batch],
      }),
  };
}

/** The size of each run of the memory, from the first on. */
async function runsOf(temporal: Client, name: string, firstRunId: string) {
  const runs: { events: number; carriedBytes: number }[] = [];
  for (let runId: string | null | undefined = firstRunId; runId; ) {
    const { events }: Awaited<ReturnType<WorkflowHandle['fetchHistory']>> = await memoryOf(
      temporal,
      name,
      runId,
    ).fetchHistory();
    const carried = events?.[0]?.workflowExecutionStartedEventAttributes?.input?.payloads?.[0]?.data;
    runs.push({ events: events?.length ?? 0, carriedBytes: carried?.length ?? 0 });
    runId = events?.at(-1)?.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
  }
  return runs;
}

describe('the memory workflow', () => {
  it('counts a batch once that is sent again after it continued as new', async () => {
    const { name, client, memory, firstRunId, send } = await startMemory({ batchesPerRun: 2 });
    const batch = (number: number): Batch => ({ sender: 'one', number, entries: [success('a')] });
    await send(batch(1));
    await send(batch(2));
    await expect.poll(async () => (await memory.describe()).runId, PATIENTLY).not.toBe(firstRunId);
    await send(batch(2));
    await send(batch(3));
    expect((await agentsOf(client, name)).a?.attempts).toBe(3);
  });

  it('counts each of 1,000 batches from ten senders once, while it continues as new every 50', async () => {
    const { name, client, memory, send } = await startMemory({ batchesPerRun: 50 });
    const senders = Array.from({ length: 10 }, (_, i) => `sender_${i}`);
    async function sendTen(sender: string, from: number): Promise<void> {
      const batches = Array.from({ length: 10 }, (_, i) => ({ sender, number: from + i, entries: [success(sender)] }));
      // The last one goes twice, as after a reply that was lost.
      for (const batch of [...batches, ...batches.slice(-1)]) await send(batch);
    }
    // In waves, or on a busy machine the senders would be done before the worker had begun.
    for (let from = 1; from <= 100; from += 10) {
      const { runId } = await memory.describe();
      await Promise.all(senders.map((sender) => sendTen(sender, from)));
      await expect.poll(async () => (await memory.describe()).runId, PATIENTLY).not.toBe(runId);
    }
    const agents = await agentsOf(client, name);
    expect(senders.map((sender) => agents[sender]?.attempts)).toEqual(senders.map(() => 100));
  }, 300_000);

  it('keeps its histories and the state that it carries small over 60,000 outcomes', async () => {
    const { name, client, firstRunId, send } = await startMemory();
    // Many small batches make the most events, and full ones the most bytes.
    const sizes = [...Array<number>(600).fill(5), ...Array<number>(114).fill(500)];
    for (const [i, size] of sizes.entries()) {
      const entries = Array.from({ length: size }, (_, n) => success(`agent_${n % 5}`));
      await send({ sender: 'one', number: i + 1, entries });
      // A busy machine must not fall so far behind that the query below times out.
      if (size === 500 && i % 10 === 0) await expect.poll(() => agentsOf(client, name), PATIENTLY).toBeDefined();
    }
    await expect.poll(async () => (await client.stats(name))[0]?.tasks[0]?.attempts, PATIENTLY).toBe(60_000);
    const runs = await runsOf(client.temporal, name, firstRunId);
    expect(runs.length).toBeGreaterThan(4);
    expect(Math.max(...runs.map(({ events }) => events))).toBeLessThan(4096);
    expect(Math.max(...runs.map(({ carriedBytes }) => carriedBytes))).toBeLessThan(10_000);
  }, 300_000);

  it('goes on after malformed signals, warns of each, and counts what is sound in a batch', async () => {
    const warn = vi.spyOn(Runtime.instance().logger, 'warn');
    onTestFinished(() => warn.mockRestore());
    const { name, client, memory } = await startMemory();
    const mixed = { sender: 'one', number: 1, entries: [null, { outcome: {}, at: 1 }, success('a')] };
    for (const signal of [undefined, null, 'text', [], { sender: 1 }, { sender: 'two', entries: 3 }, mixed]) {
      await memory.signal(MEMORY_SIGNALS.report, signal);
    }
    expect(await agentsOf(client, name)).toEqual({ a: expect.objectContaining({ attempts: 1 }) });
    const warnings = () => warn.mock.calls.flatMap(([message, about]) => (/skipped/.test(message) ? about?.error : []));
    await expect.poll(warnings, PATIENTLY).toHaveLength(7);
    expect(warnings().slice(-2)).toEqual([
      '1 garbled, the first being {"sender":"two","entries":3}',
      '2 garbled, the first being null',
    ]);
  });

  it('answers the statistics query a page at a time, which the client joins', async () => {
    const { name, client, memory, send } = await startMemory();
    const tasks = Array.from({ length: 250 }, (_, i) => `task_${1000 + i}`);
    await send({ sender: 'one', number: 1, entries: tasks.toReversed().map((task) => success('a', task)) });
    expect(await memory.query(MEMORY_QUERIES.statistics)).toMatchObject({ next: tasks[200] });
    expect((await client.stats(name))[0]?.tasks.map(({ task }) => task)).toEqual(tasks);
  });
});
