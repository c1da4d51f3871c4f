import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { MemoryCopy } from '../../../activities/routing/memory-copy.js';
import type { RemoteMemory } from '../../../activities/routing/remote-memory.js';
import { apply } from '../../../workflows/core/routing/apply.js';
import { choose } from '../../../workflows/core/routing/choose.js';
import { learn } from '../../../workflows/core/routing/learn.js';
import type { Batch, News } from '../../../workflows/core/routing/messages.js';
import { newMemory } from '../../../workflows/core/routing/state.js';
import { statistics } from '../../../workflows/core/routing/statistics.js';
import { load, save } from '../../../workflows/core/routing/storage.js';
import { sizeInBytes } from '../../../workflows/core/values/json.js';
import { outcome, statsOf, World } from './world.js';

describe('statistics', () => {
  it('give the rate with its interval, times, cost, share and the latest errors', () => {
    const memory = newMemory();
    for (let i = 1; i <= 20; i++) {
      const failure = i > 15 ? { result: 'error' as const, error: `Error ${i}` } : {};
      learn(memory, outcome('a', 'success', { durationMs: 10 * i, cost: 0.5, tokens: 3, ...failure }), i);
    }
    expect(statsOf(memory, 'a')).toMatchObject({
      ...{ attempts: 20, successes: 15, successRate: 0.75, meanMs: 105, p50Ms: 100, p95Ms: 190, cost: 10, tokens: 60 },
      interval: { low: expect.closeTo(0.531, 3), high: expect.closeTo(0.888, 3) },
      share: 1,
      trend: 'falling',
      recentErrors: [{ message: 'Error 20' }, { message: 'Error 19' }, { message: 'Error 18' }],
    });
  });

  it.each([
    ['rising', (i: number) => i > 200 || i % 2 === 0],
    ['steady', (i: number) => i % 2 === 0],
  ])('call a trend %s', (trend, succeeds) => {
    const memory = newMemory();
    for (let i = 0; i < 300; i++) learn(memory, outcome('a', succeeds(i) ? 'success' : 'wrong'), i);
    expect(statsOf(memory, 'a')?.trend).toBe(trend);
  });
});

describe('the saved memory', () => {
  it("stays under Temporal's payload limit by forgetting idle tasks, and keeps what an operator has set", () => {
    const memory = newMemory();
    for (let at = 1; at <= 1000; at++) {
      const agents = Array.from({ length: 20 }, (_, n) => `agent_${n}`.padEnd(64, 'x'));
      apply(memory, { declared: { task: `task_${at}`, agents }, at });
    }
    apply(memory, { steering: { task: 'task_1', agent: 'agent_0'.padEnd(64, 'x'), change: 'disable' }, at: 0 });
    const saved = save(memory);
    const names = saved.tasks.map(({ name }) => name);
    expect(sizeInBytes(saved)).toBeLessThan(2 * 1024 * 1024);
    expect(names).toEqual(expect.arrayContaining(['task_1', 'task_1000']));
    expect(names).not.toContain('task_2');
  });

  it('holds 200 tasks with full records of ten agents each, no two of them alike', () => {
    const world = new World();
    const names = Array.from({ length: 10 }, (_, n) => `language_model_${n}`);
    const behaviour = { rate: 0.3, durationMs: 23_456.7, cost: 0.0123457 };
    world.work(2000, Object.fromEntries(names.map((name) => [name, behaviour])));
    const one = JSON.stringify(save(world.memory));
    const memory = newMemory();
    for (let i = 0; i < 200; i++) {
      const { agents, tasks } = load(JSON.parse(one.replace(/language_model|write/g, `$&_${i}`)));
      for (const [name, agent] of agents) memory.agents.set(name, agent);
      for (const [name, task] of tasks) memory.tasks.set(name, task);
    }
    expect(save(memory).tasks).toHaveLength(200);
  });

  it('of 0.1.0 shows the statistics that 0.1.0 showed, and keeps its skills, pins and disables', () => {
    const stored = JSON.parse(readFileSync(new URL('memory-0.1.0.json', import.meta.url), 'utf8'));
    const memory = load(JSON.parse(JSON.stringify(save(load(stored.saved)))));
    expect(JSON.parse(JSON.stringify(statistics(memory)))).toEqual(stored.statistics);
    const next = (task: string, ...agents: string[]) => choose(memory, { task, agents, after: [] });
    expect(next('sort', 'rules', 'legacy')).toEqual({ agent: 'legacy', why: 'An operator pinned it.' });
    expect(next('sort', 'model', 'rules')).toEqual({ agent: 'rules', why: 'Every other agent is disabled.' });
    learn(memory, outcome('model', 'success'), 0);
    expect(next('write', 'rules', 'model')).toEqual({
      agent: 'model',
      why: expect.stringMatching(/likeliest.*: [89]\d%/),
    });
  });

  it('does not grow with agents that come and go', () => {
    const memory = newMemory();
    for (let at = 0; at < 500; at++) apply(memory, { declared: { task: 'write', agents: [`v${at}`] }, at });
    expect(save(memory).agents).toHaveLength(40);
  });
});

describe("a worker's copy", () => {
  const success = { outcome: outcome('a', 'success'), at: 0 };
  const cursor = { run: 'run', batches: 0 };
  const unreachable = (): Promise<never> => Promise.reject(new Error('unreachable'));
  const copyOf = (remote: Partial<RemoteMemory>): MemoryCopy =>
    new MemoryCopy({ send: unreachable, news: unreachable, version: unreachable, ...remote });

  it('learns at once with the memory unreachable, and bounds what it buffers', async () => {
    const copy = copyOf({});
    for (let i = 0; i < 11_000; i++) copy.record(success);
    await expect(copy.send()).rejects.toThrow('unreachable');
    expect(statsOf(copy.memory, 'a')?.attempts).toBe(11_000);
    expect(copy.unsent).toBeLessThanOrEqual(10_000);
  });

  it('repeats a batch unchanged until it is acknowledged', async () => {
    const sent: Batch[] = [];
    const copy = copyOf({ send: async (batch) => (sent.push(batch) === 1 ? unreachable() : undefined) });
    copy.record(success);
    await expect(copy.send()).rejects.toThrow();
    copy.record(success);
    await copy.send();
    expect(sent.map(({ number, entries }) => `${number}: ${entries.length}`)).toEqual(['1: 1', '1: 1', '2: 1']);
  });

  it.each([0, 1])('counts its own outcomes once when a batch crosses a whole memory that holds %i', async (counted) => {
    const theirs = newMemory();
    if (counted) apply(theirs, success);
    let answer = (_: News): void => {};
    const copy = copyOf({ send: async () => {}, news: () => new Promise((resolve) => (answer = resolve)) });
    copy.record(success);
    const reading = copy.read();
    await copy.send();
    copy.record(success);
    answer({ cursor, memory: save(theirs), lastCounted: counted });
    await reading;
    expect(statsOf(copy.memory, 'a')?.attempts).toBe(2);
  });
});
