import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import type { AnswerOptions, Countersign } from '../../client/types.js';
import { TaskError } from '../../index.js';
import { uniqueName } from '../support/server.js';
import { APPROVER, agentsOf, type Drafter, draftingJob, expectAgents, good, PATIENTLY, serving } from './support.js';

async function setUp(agents: Record<string, Drafter>) {
  const job = draftingJob(uniqueName('lessons'), agents);
  const { client } = await serving(job);
  return { job, client };
}

async function openRequest(client: Countersign, runId: string, nth = 0): Promise<string> {
  const idOf = async () => (await client.get(runId)).requests[nth]?.id;
  await expect.poll(idOf, PATIENTLY).toBeDefined();
  return (await idOf()) as string;
}

const withError = (text: string) => [{ at: expect.any(String), message: expect.stringContaining(text) }];

describe('what counts against an agent', () => {
  it('an error, after which the same agent goes again', async () => {
    let calls = 0;
    const flaky: Drafter = () => {
      if (calls++ === 0) throw new Error('Too many requests');
      return { amount: 1 };
    };
    const { job, client } = await setUp({ flaky, other: good });
    const { rounds } = await (await client.start(job, { id: 1 })).result();
    expect(rounds[0]?.tasks[0]?.why).toMatch(/declared first/);
    await expectAgents(client, job.name, {
      flaky: { attempts: 2, successes: 1, recentErrors: withError('Too many requests') },
      other: { attempts: 0 },
    });
  });

  it.each([
    ['invalid output', { amount: 0.5 }, 'not valid'],
    ['a problem that the review finds', { amount: 500 }, 'Review: too_much'],
  ])('%s, after which another agent goes', async (_, draft, error) => {
    const { job, client } = await setUp({ sloppy: () => draft, other: good });
    expect((await (await client.start(job, { id: 1 })).result()).status).toBe('completed');
    await expectAgents(client, job.name, {
      sloppy: { attempts: 1, successes: 0, recentErrors: withError(error) },
      other: { attempts: 1, successes: 1 },
    });
  });

  it.each<Partial<AnswerOptions> & { answer: string }>([
    { answer: 'edit', draft: { amount: 2 } },
    { answer: 'send_back', note: 'Ask for less.' },
  ])("a person's $answer, which takes a success back", async (answer) => {
    const { job, client } = await setUp({ first: good });
    const { runId } = await client.start(job, { id: 1, ask: true });
    const requestId = await openRequest(client, runId);
    await expectAgents(client, job.name, { first: { attempts: 1, successes: 1 } });
    expect(await client.answer({ ...answer, runId, requestId, by: APPROVER })).toMatchObject({ status: 'counted' });
    const redrafts = answer.answer === 'edit' ? 0 : 1;
    await expectAgents(client, job.name, {
      first: { attempts: 1 + redrafts, successes: redrafts, recentErrors: withError('A person') },
    });
  });
});

describe('what does not', () => {
  it('a forbidden request, or a rejection', async () => {
    const { job, client } = await setUp({ first: good, other: good });
    await openRequest(client, (await client.start(job, { id: 1, forbidden: true })).runId);
    const rejected = await client.start(job, { id: 2, ask: true });
    await client.answer({
      ...{ runId: rejected.runId, answer: 'no', by: APPROVER },
      requestId: await openRequest(client, rejected.runId),
    });
    await rejected.result();
    // Outcomes arrive in order, so the memory has heard of the others once it has heard of this one.
    await (await client.start(job, { id: 3 })).result();
    await expectAgents(client, job.name, { first: { attempts: 2, successes: 2, recentErrors: [] } });
  });

  it('bad input and cancellations, while real failures cost it its work until it recovers', async () => {
    let mode: 'refuse' | 'hang' | 'fail' | 'work' = 'refuse';
    let [hanging, cancelled, failures, id] = [0, 0, 0, 0];
    const first: Drafter = async (_, { signal }) => {
      if (mode === 'refuse') throw new TaskError('No such order', { kind: 'invalid_input' });
      if (mode === 'hang') {
        hanging++;
        await once(signal, 'abort');
        cancelled++;
        throw signal.reason;
      }
      if (mode === 'work') return { amount: 1 };
      failures++;
      throw new Error('Service unavailable');
    };
    const { job, client } = await setUp({ first, other: () => ({ amount: 2 }) });
    const start = () => client.start(job, { id: id++ });
    const startTwenty = () => Promise.all(Array.from({ length: 20 }, start));
    const firstAgent = async () => (await (await start()).result()).rounds[0]?.tasks[0]?.attempts[0]?.agent;

    for (const { runId } of await startTwenty()) await openRequest(client, runId);
    mode = 'hang';
    const hung = await startTwenty();
    await expect.poll(() => hanging, PATIENTLY).toBe(20);
    await Promise.all(hung.map(({ runId }) => client.cancel(runId)));
    await expect.poll(() => cancelled, PATIENTLY).toBe(20);
    mode = 'work';
    expect(await firstAgent()).toBe('first');
    await expectAgents(client, job.name, { first: { attempts: 1, successes: 1 }, other: { attempts: 0 } });

    for (let i = 0; i < 9; i++) await firstAgent();
    mode = 'fail';
    const duringOutage: unknown[] = [];
    for (let i = 0; i < 20; i++) duringOutage.push(await firstAgent());
    expect(duringOutage.filter((agent) => agent === 'first').length).toBeLessThan(5);
    await expect
      .poll(() => agentsOf(client, job.name).then(({ first }) => first && first.attempts - first.successes), PATIENTLY)
      .toBe(failures);

    mode = 'work';
    let runs = 1;
    while (runs < 60 && (await firstAgent()) !== 'first') runs++;
    expect(runs).toBeLessThan(60);
  }, 300_000);
});
