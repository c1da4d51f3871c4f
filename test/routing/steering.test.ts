import { describe, expect, it } from 'vitest';
import type { Countersign } from '../../client/types.js';
import { uniqueName } from '../support/server.js';
import { agentsOf, connected, draftingJob, expectAgents, good, memoryOf, PATIENTLY, serving } from './support.js';

let runs = 0;

/** Who goes first in a new run, and why. */
async function choice(client: Countersign, job: string) {
  const { rounds } = await (await client.start(job, { id: runs++ })).result();
  const [task] = rounds[0]?.tasks ?? [];
  return { agent: task?.attempts[0]?.agent, why: task?.why };
}

async function setUp() {
  const job = draftingJob(uniqueName('steering'), { first: good, second: good });
  const worker = await serving(job);
  await choice(worker.client, job.name);
  await expectAgents(worker.client, job.name, { first: { attempts: 1 } });
  return { job, name: job.name, worker, client: worker.client };
}

describe('an operator', () => {
  it('pins and unpins an agent, however its name is typed', async () => {
    const { name, client } = await setUp();
    expect(await client.steer({ job: name.toUpperCase(), agent: ' Second', change: 'pin' })).toEqual({
      tasks: ['write'],
      message: 'Pinned second for write.',
    });
    expect((await agentsOf(client, name)).second?.pinned).toBe(true);
    await expect
      .poll(() => choice(client, name), PATIENTLY)
      .toEqual({ agent: 'second', why: 'An operator pinned it.' });
    await client.steer({ job: name, agent: 'second', change: 'unpin' });
    await expect.poll(async () => (await choice(client, name)).why, PATIENTLY).not.toMatch(/pinned/);
  });

  it('disables an agent, which then gets no work even from a worker that starts with a backlog', async () => {
    const { job, name, worker, client } = await setUp();
    await client.steer({ job: name, task: 'write', agent: 'first', change: 'disable' });
    const disabled = { agent: 'second', why: 'Every other agent is disabled.' };
    await expect.poll(() => choice(client, name), PATIENTLY).toEqual(disabled);

    const outside = await connected();
    await worker.stop();
    const backlog = await Promise.all([1, 2, 3].map(() => outside.start(job, { id: runs++ })));
    await serving(job);
    for (const run of backlog) expect((await run.result()).rounds[0]?.tasks[0]?.why).toBe(disabled.why);

    await outside.steer({ job: name, agent: 'first', change: 'enable' });
    await expect.poll(async () => (await choice(outside, name)).why, PATIENTLY).not.toBe(disabled.why);
  });

  it('is warned when the last agent is disabled, and runs then become cases', async () => {
    const { job, name, worker, client } = await setUp();
    await client.steer({ job: name, agent: 'first', change: 'disable' });
    expect((await client.steer({ job: name, agent: 'second', change: 'disable' })).message).toMatch(/No agent is left/);
    await worker.stop();
    const { client: next } = await serving(job);
    const { runId } = await next.start(job, { id: runs++ });
    await expect.poll(async () => (await next.get(runId)).requests[0]?.kind, PATIENTLY).toBe('case');
    expect((await next.get(runId)).rounds[0]?.problems[0]?.message).toMatch(/disabled them all/);
  });

  it("resets an agent's records", async () => {
    const { name, client } = await setUp();
    await client.steer({ job: name, agent: 'first', change: 'reset' });
    expect((await agentsOf(client, name)).first).toMatchObject({ attempts: 0, interval: { low: 0, high: 1 } });
  });

  it('is told which names there are', async () => {
    const { name, client } = await setUp();
    const pin = { job: name, agent: 'first', change: 'pin' } as const;
    await expect(client.steer({ ...pin, agent: 'third' })).rejects.toThrow(
      'no agent named "third". Known: first, second.',
    );
    await expect(client.steer({ ...pin, task: 'read' })).rejects.toThrow('task named "read". Known: write.');
    await expect(client.steer({ ...pin, job: 'absent' })).rejects.toThrow('No job named "absent" has run a task yet.');
    await expect(client.steer({ ...pin, change: 'promote' as never })).rejects.toThrow('is not one of pin, unpin');
  });
});

describe('a deploy', () => {
  it('keeps the records of agents that stay, and retires one that was renamed', async () => {
    const { name, worker } = await setUp();
    await worker.stop();
    const { client } = await serving(draftingJob(name, { first: good, third: good }));
    await choice(client, name);
    await expectAgents(client, name, {
      first: { attempts: 2, retired: false },
      second: { retired: true },
      third: { retired: false },
    });
  });

  it('starts a new memory where the old one was terminated', async () => {
    const { name, client } = await setUp();
    const memory = memoryOf(client.temporal, name);
    await memory.terminate();
    expect((await choice(client, name)).agent).toBe('first');
    await expectAgents(client, name, { first: { attempts: 1 } });
    await choice(client, name);
    await expectAgents(client, name, { first: { attempts: 2 } });
  });
});
