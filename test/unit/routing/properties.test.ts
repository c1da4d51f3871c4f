import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { longestPathFirst } from '../../../workflows/core/review/step-order.js';
import { apply } from '../../../workflows/core/routing/apply.js';
import { choose } from '../../../workflows/core/routing/choose.js';
import { type Entry, readBatch } from '../../../workflows/core/routing/messages.js';
import type { Failure, Outcome } from '../../../workflows/core/routing/outcome.js';
import { findPairing, type Memory, newMemory } from '../../../workflows/core/routing/state.js';
import { statistics } from '../../../workflows/core/routing/statistics.js';
import { load, save } from '../../../workflows/core/routing/storage.js';

fc.configureGlobal({ seed: 4, numRuns: 150 });

const AGENTS = ['a', 'b', 'constructor', '__proto__'];
const agent = fc.constantFrom(...AGENTS);
const task = fc.constantFrom('write', 'toString');
const offered = fc.shuffledSubarray(AGENTS, { minLength: 2 });
const after = fc.array(fc.record<Failure>({ agent, kind: fc.constantFrom('error', 'wrong') }), { maxLength: 6 });
const figure = fc.oneof(fc.constant(undefined), fc.nat(5000), fc.double());
const at = fc.nat(10 ** 9);
const result = fc.constantFrom<Outcome['result']>('success', 'error', 'wrong', 'overruled');
const reported = fc.record({
  outcome: fc.record({ task, agent, result, after, durationMs: figure, cost: figure }),
  at,
});
const declared = fc.record({ declared: fc.record({ task, agents: offered }), at });
const change = fc.constantFrom('pin', 'unpin', 'disable', 'enable', 'reset');
const steered = fc.record({ steering: fc.record({ task: fc.option(task, { nil: undefined }), agent, change }), at });

function memoryOf(entries: unknown[]): Memory {
  const memory = newMemory();
  for (const entry of readBatch({ sender: 'one', number: 1, entries })?.entries ?? []) apply(memory, entry);
  return memory;
}

const entries = (...kinds: fc.Arbitrary<Entry>[]) => fc.array(fc.oneof(...kinds), { maxLength: 80, size: 'max' });
const unsteered = entries(reported, reported, reported, declared);
const anyEntries = entries(reported, reported, reported, declared, steered);

describe('whatever the memory has been told', () => {
  it('chooses an agent on offer that is not disabled, a pinned one first, and says why', () => {
    fc.assert(
      fc.property(anyEntries, task, offered, after, (told, task, agents, after) => {
        const memory = memoryOf(told);
        const choice = choose(memory, { task, agents, after });
        const known = memory.tasks.get(task);
        const enabled = agents.filter((name) => !findPairing(known, name)?.disabled);
        if (enabled.length === 0) return void expect(choice).toBeUndefined();
        expect(enabled).toContain(choice?.agent);
        expect(choice?.why).toMatch(/^\S.{10,120}\.$/);
        expect(choice?.why).not.toMatch(/NaN|undefined/);
        if (after.length === 0 && enabled.includes(known?.pinned ?? '')) expect(choice?.agent).toBe(known?.pinned);
      }),
    );
  });

  it('gives the work to another agent after a wrong answer', () => {
    fc.assert(
      fc.property(unsteered, task, offered, after, (told, task, agents, earlier) => {
        const wrong = { agent: agents[0] as string, kind: 'wrong' as const };
        expect(choose(memoryOf(told), { task, agents, after: [...earlier, wrong] })?.agent).not.toBe(wrong.agent);
      }),
    );
  });

  it('starts new agents in their declared order, and retries their errors', () => {
    fc.assert(
      fc.property(anyEntries, offered, (told, names) => {
        const [memory, agents] = [memoryOf(told), names.map((name) => `new_${name}`)];
        const first = agents[0] as string;
        expect(choose(memory, { task: 'new', agents, after: [] })?.agent).toBe(first);
        expect(choose(memory, { task: 'new', agents, after: [{ agent: first, kind: 'error' }] })?.agent).toBe(first);
      }),
    );
  });

  it('reports figures within their ranges', () => {
    fc.assert(
      fc.property(anyEntries, (told) => {
        for (const stats of statistics(memoryOf(told)).tasks.flatMap(({ agents }) => agents)) {
          const { interval, successRate = interval.low, health, share, p50Ms = 0, p95Ms = 0, cost } = stats;
          const chains = [
            [0, interval.low, successRate, interval.high, 1],
            [0, health, 1],
            [0, share, 1],
            [0, p50Ms, p95Ms],
            [0, cost, Number.MAX_VALUE],
          ];
          for (const chain of chains) expect(chain.every((value, i) => value >= (chain[i - 1] ?? 0))).toBe(true);
        }
      }),
    );
  });

  it('is plain data, which saving and loading keeps', () => {
    const summary = (memory: Memory) =>
      statistics(memory).tasks.flatMap(({ agents }) => agents.map(({ cost: _, ...rest }) => rest));
    fc.assert(
      fc.property(anyEntries, (told) => {
        const memory = memoryOf(told);
        const text = JSON.stringify(save(memory));
        // That is how NaN and Infinity come out.
        expect(text).not.toContain('null');
        const kept = summary(memory).map((stats) => ({ ...stats, health: expect.closeTo(stats.health, 3) }));
        expect(summary(load(JSON.parse(text)))).toEqual(kept);
      }),
    );
  });

  it('survives any signal', () => {
    const near = fc.record({
      outcome: fc.record({ task, agent, result, after, cost: fc.anything(), error: fc.anything() }),
      at,
    });
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.jsonValue(), near, reported)), (told) => {
        expect(JSON.stringify(statistics(memoryOf(told)))).not.toContain('null');
      }),
    );
  });
});

describe('the order of steps', () => {
  const graph = fc
    .array(fc.tuple(fc.array(fc.nat(), { maxLength: 3 }), fc.integer({ min: 1, max: 999 })), { maxLength: 12 })
    .map((nodes) =>
      nodes.map(([picks, ms], i) => ({ name: `s${i}`, ms, needs: i ? picks.map((pick) => `s${pick % i}`) : [] })),
    );

  it('is the declared one where nothing has been learned', () => {
    fc.assert(
      fc.property(graph, (steps) => void expect(longestPathFirst(steps, {})).toEqual(steps.map(({ name }) => name))),
    );
  });

  it('puts the longest remaining path first', () => {
    fc.assert(
      fc.property(graph, (steps) => {
        const times = Object.fromEntries(steps.map(({ name, ms }) => [name, ms]));
        const pathMs = (name: string): number =>
          (times[name] ?? 0) +
          Math.max(0, ...steps.filter(({ needs }) => needs.includes(name)).map((step) => pathMs(step.name)));
        const longestFirst = steps.map(({ name }) => pathMs(name)).sort((a, b) => b - a);
        expect(longestPathFirst(steps, times).map(pathMs)).toEqual(longestFirst);
      }),
    );
  });
});
