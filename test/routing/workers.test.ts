import { Client, type WorkflowClientInterceptor } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import { MockActivityEnvironment } from '@temporalio/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { cachedRouter } from '../../activities/routing/cached-router.js';
import { jobRouters } from '../../activities/routing/job-routers.js';
import { job, task } from '../../index.js';
import { memoryIdOf, STEERED, taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { apply } from '../../workflows/core/routing/apply.js';
import { MEMORY_SIGNALS } from '../../workflows/core/routing/messages.js';
import { newMemory } from '../../workflows/core/routing/state.js';
import { save } from '../../workflows/core/routing/storage.js';
import { uniqueName } from '../support/server.js';
import { APPROVER, connected, draftingJob, good, PATIENTLY, serving } from './support.js';

const question = { task: 'write', agents: ['first', 'second'], after: [] };

describe("workers' copies of the memory", () => {
  it("follow their own outcomes at once and others' soon after, and send no query while nothing happens", async () => {
    const name = uniqueName('copies');
    await serving(draftingJob(name, { good }));
    const { temporal } = await connected();
    const calls: string[] = [];
    const counting: WorkflowClientInterceptor = {
      query: (input, next) => next(input).finally(() => calls.push('query')),
      describe: (input, next) => next(input).finally(() => calls.push('describe')),
    };
    const counted = new Client({ connection: temporal.connection, interceptors: { workflow: [counting] } });
    const busy = cachedRouter(temporal, taskQueueOf(name));
    const idle = cachedRouter(counted, taskQueueOf(name));
    onTestFinished(() => Promise.all([busy.close(), idle.close()]).then());
    await Promise.all([busy.ready(), idle.ready()]);

    expect(busy.choose(question)?.agent).toBe('first');
    for (let i = 0; i < 5; i++) busy.report({ task: 'write', agent: 'first', result: 'wrong', after: [] });
    expect(busy.choose(question)?.agent).toBe('second');
    await expect.poll(() => idle.choose(question)?.agent, PATIENTLY).toBe('second');
    await expect.poll(() => calls.slice(-3), PATIENTLY).toEqual(['describe', 'describe', 'describe']);
  });

  it('of hundreds of idle jobs ask for no news, and still hear of steering', async () => {
    const name = uniqueName('idle');
    const drafting = draftingJob(name, { first: good, second: good });
    const worker = await serving(drafting);
    await (await worker.client.start(drafting, { id: 1 })).result();
    const client = await connected();
    await expect.poll(() => client.stats(name), PATIENTLY).toMatchObject([{ tasks: [{ task: 'write' }] }]);
    const asked: string[] = [];
    const counting: WorkflowClientInterceptor = {
      describe: (input, next) => next(input).finally(() => asked.push(input.workflowExecution.workflowId)),
    };
    const counted = new Client({ connection: client.temporal.connection, interceptors: { workflow: [counting] } });
    const others = Array.from({ length: 300 }, (_, index) => ({ ...drafting, name: `other_${index}`, queue: 'shop' }));
    const routers = jobRouters(counted, [drafting, ...others]);
    onTestFinished(() => routers.close());
    await expect.poll(() => asked, PATIENTLY).toContain(memoryIdOf(taskQueueOf(name)));
    await expect.poll(() => asked.slice(-4), PATIENTLY).toEqual(Array(4).fill(STEERED.workflowId));

    await client.steer({ job: name, agent: 'second', change: 'pin' });
    const activity = new MockActivityEnvironment({ taskQueue: taskQueueOf(name) });
    const choice = () => activity.run(async () => routers.choose(question));
    await expect.poll(choice, PATIENTLY).toEqual({ agent: 'second', why: 'An operator pinned it.' });
  });

  it('begin from the history, with no worker to answer a query, and through a codec', async () => {
    const flip = async (payloads: Payload[]) =>
      payloads.map((one) => ({ ...one, data: one.data?.map((byte) => ~byte) }));
    const dataConverter = { payloadCodecs: [{ encode: flip, decode: flip }] };
    const temporal = new Client({ connection: (await connected()).temporal.connection, dataConverter });
    const taskQueue = uniqueName('unserved');
    const carried = newMemory();
    apply(carried, { declared: question, at: 1 });
    const options = { workflowId: memoryIdOf(taskQueue), taskQueue, args: [{ memory: save(carried) }] };
    const memory = await temporal.workflow.start(WORKFLOWS.memory, options);
    onTestFinished(() => memory.terminate().then());
    const entries = [{ steering: { agent: 'second', change: 'pin' }, at: 2 }];
    await memory.signal(MEMORY_SIGNALS.report, { sender: 'operator', number: 1, entries });

    const strategy = cachedRouter(temporal, taskQueue);
    onTestFinished(() => strategy.close());
    await expect.poll(() => strategy.choose(question)?.why, PATIENTLY).toBe('An operator pinned it.');
  });

  it('serve tasks, and go on learning, where the memory never answers', async () => {
    const served = draftingJob(uniqueName('unreachable'), { sloppy: () => ({ amount: 500 }), good });
    const { temporal } = await connected();
    const workflowId = memoryIdOf(taskQueueOf(served.name));
    const memory = await temporal.workflow.start(WORKFLOWS.memory, { workflowId, taskQueue: uniqueName('unserved') });
    onTestFinished(() => memory.terminate().then());
    const { client } = await serving(served);
    const firsts: unknown[] = [];
    for (const id of [1, 2]) {
      const { status, rounds } = await (await client.start(served, { id })).result();
      expect(status).toBe('completed');
      firsts.push(rounds[0]?.tasks[0]?.attempts[0]?.agent);
    }
    expect(firsts).toEqual(['sloppy', 'good']);
  });
});

describe('a job with more ready steps than its concurrency', () => {
  it('starts the longest one first once it has learned their times', async () => {
    const name = uniqueName('order');
    const started: string[] = [];
    const shared = { input: z.object({ id: z.int() }), output: z.boolean() };
    const agentsOf = (step: string) => ({ [step]: () => started.push(step) > 0 });
    const short = task({ ...shared, name: 'short', agents: agentsOf('short') });
    const long = task({ ...shared, name: 'long', agents: agentsOf('long') });
    const draft = task({ ...shared, name: 'draft', needs: { short, long }, agents: agentsOf('draft') });
    const served = job({
      ...{ name, input: shared.input, concurrency: 1 },
      steps: { short, long, draft },
      review: { checks: { refused: ({ draft }) => !draft } },
      confirm: { ask: () => 'Go ahead?', approvers: [APPROVER], policy: () => 'auto' },
      action: { run: () => null },
    });
    const worker = await serving(served);
    await (await worker.client.start(served, { id: 1 })).result();
    await worker.stop();

    // Another worker has seen the long step take an hour.
    const other = cachedRouter((await connected()).temporal, taskQueueOf(name));
    other.report({ task: 'long', agent: 'long', result: 'success', after: [], durationMs: 3_600_000 });
    await other.close();
    const { client } = await serving(served);
    expect(started.splice(0)).toEqual(['short', 'long', 'draft']);
    let id = 2;
    const order = async () => (await client.start(served, { id: id++ })).result().then(() => started.splice(0));
    await expect.poll(order, PATIENTLY).toEqual(['long', 'short', 'draft']);
  });
});
