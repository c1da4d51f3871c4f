import { describe, expect, it } from 'vitest';
import { apply } from '../../../workflows/core/routing/apply.js';
import { choose } from '../../../workflows/core/routing/choose.js';
import { learn } from '../../../workflows/core/routing/learn.js';
import type { Failure } from '../../../workflows/core/routing/outcome.js';
import type { Memory } from '../../../workflows/core/routing/state.js';
import { type Behaviour, outcome, shareOf, statsOf, World } from './world.js';

const SEEDS = [1, 2, 3, 4, 5];

const next = (memory: Memory, agents: string[], after: Failure[] = []) =>
  choose(memory, { task: 'write', agents, after });

describe.each(SEEDS)('with seed %i, the policy', (seed) => {
  it('finds the best agent although it is declared last', () => {
    const agents = { poor: { rate: 0.4 }, fair: { rate: 0.6 }, best: { rate: 0.9 } };
    expect(shareOf('best', new World(seed).work(400, agents).slice(200))).toBeGreaterThan(0.9);
  });

  it('finds the best agent although it has failed as a fallback thousands of times', () => {
    const world = new World(seed);
    const agents = { steady: { rate: 0.45 }, other: { rate: 0.35 }, brittle: { rate: 0.6, asFallback: 0.1 } };
    apply(world.memory, { declared: { task: 'write', agents: Object.keys(agents) }, at: 0 });
    apply(world.memory, { steering: { agent: 'steady', change: 'pin' }, at: 0 });
    world.work(3000, agents);
    expect(statsOf(world.memory, 'brittle')?.attempts).toBeGreaterThan(1000);
    apply(world.memory, { steering: { agent: 'steady', change: 'unpin' }, at: 0 });
    // How long it takes depends on its luck in the first few trials. Once found, it stays.
    let share = 0;
    for (let i = 0; i < 30 && share < 0.5; i++) share = shareOf('brittle', world.work(1000, agents));
    expect(shareOf('brittle', world.work(3000, agents))).toBeGreaterThan(0.8);
  });

  it('never stops trying a worse agent, but spends little on it', () => {
    const firsts = new World(seed).work(8000, { good: { rate: 0.6 }, poor: { rate: 0.3 } });
    const late = shareOf('poor', firsts.slice(2000));
    expect(late).toBeGreaterThan(0);
    expect(late).toBeLessThan(0.01);
  });

  it('leaves an agent that is down on one task, and keeps it on another', () => {
    const world = new World(seed);
    const agents = { best: { rate: 0.95 }, other: { rate: 0.7 } };
    const both = (pieces: number, onProse: Behaviour) =>
      Array.from({ length: pieces }, () =>
        [...world.work(1, agents, 'sums'), ...world.work(1, { ...agents, best: onProse }, 'prose')].join(' '),
      );
    both(1000, agents.best);
    expect(shareOf('best other', both(200, { rate: 0 }))).toBeGreaterThan(0.8);
  });

  it('gives each task to the agent that is good at it', () => {
    const world = new World(seed);
    const firsts = Array.from({ length: 300 }, () => [
      ...world.work(1, { a: { rate: 0.9 }, b: { rate: 0.5 } }, 'sums'),
      ...world.work(1, { a: { rate: 0.5 }, b: { rate: 0.9 } }, 'prose'),
    ]).slice(200);
    expect(
      shareOf(
        'a b',
        firsts.map((pair) => pair.join(' ')),
      ),
    ).toBeGreaterThan(0.85);
  });

  it('tries a newcomer, and keeps it if it is better', () => {
    const world = new World(seed);
    world.work(1000, { old: { rate: 0.75 }, older: { rate: 0.6 } });
    const firsts = world.work(300, { old: { rate: 0.75 }, older: { rate: 0.6 }, fresh: { rate: 0.95 } });
    expect(shareOf('fresh', firsts.slice(150))).toBeGreaterThan(0.9);
  });

  it.each<[string, Behaviour]>([
    ['fails often', { rate: 0.7 }],
    ['never fails', { rate: 1, durationMs: 5000 }],
  ])('leaves an agent that is down and comes back to it, where the other one %s', (_, other) => {
    const world = new World(seed);
    const agents = { best: { rate: other.rate === 1 ? 1 : 0.95, durationMs: 100 }, other };
    world.work(500, agents);
    const outage = world.work(300, { ...agents, best: { rate: 0, kind: 'error' } });
    expect(shareOf('best', outage) * outage.length).toBeLessThanOrEqual(12);
    expect(statsOf(world.memory, 'best')?.health).toBeLessThan(0.5);
    expect(shareOf('best', world.work(400, agents).slice(250))).toBeGreaterThan(0.9);
  });

  it('notices that the best agent has quietly become worse', () => {
    const world = new World(seed);
    world.work(1000, { best: { rate: 0.9 }, other: { rate: 0.75 } });
    const firsts = world.work(200, { best: { rate: 0.45 }, other: { rate: 0.75 } });
    expect(shareOf('other', firsts)).toBeGreaterThan(0.7);
  });

  it('puts success before time and cost, unless the task weighs them more', () => {
    const agents = { sure: { rate: 0.95, durationMs: 8000, cost: 8 }, quick: { rate: 0.7, durationMs: 1000, cost: 1 } };
    const [usual, hurried] = [new World(seed), new World(seed)];
    hurried.weights = { time: 0.2 };
    expect(shareOf('sure', usual.work(500, agents).slice(300))).toBeGreaterThan(0.9);
    expect(shareOf('quick', hurried.work(500, agents).slice(300))).toBeGreaterThan(0.9);
  });

  it('goes on retrying errors that pass', () => {
    const world = new World(seed);
    world.work(300, { flaky: { rate: 0.85, kind: 'error' }, other: { rate: 0.5 } });
    expect(next(world.memory, ['flaky', 'other'], [{ agent: 'flaky', kind: 'error' }])?.agent).toBe('flaky');
  });
});

describe('the policy', () => {
  it.each<[string, Behaviour, Behaviour]>([
    ['quicker', { rate: 1, durationMs: 900 }, { rate: 1, durationMs: 100 }],
    ['cheaper', { rate: 1, cost: 0.02 }, { rate: 1, cost: 0.002 }],
    ['free', { rate: 1, cost: 0.02 }, { rate: 1 }],
  ])('breaks a tie in favour of the %s agent', (_, first, second) => {
    expect(shareOf('second', new World().work(200, { first, second }).slice(100))).toBe(1);
  });

  it('keeps to the declared order between agents that are alike, but for three trials', () => {
    const firsts = new World().work(500, { first: { rate: 1, durationMs: 2 }, second: { rate: 1, durationMs: 1 } });
    expect(firsts.slice(0, 20)).not.toContain('second');
    expect(firsts.filter((agent) => agent === 'second')).toHaveLength(3);
  });

  it("retries a proven agent's first error, and does not drop it for good over one wrong answer", () => {
    const world = new World();
    const agents = { quick: { rate: 1, durationMs: 100 }, slow: { rate: 1, durationMs: 5000 } };
    world.work(500, agents);
    learn(world.memory, outcome('quick', 'error'), 0);
    expect(next(world.memory, ['quick', 'slow'], [{ agent: 'quick', kind: 'error' }])?.agent).toBe('quick');
    learn(world.memory, outcome('quick', 'success', { after: [{ agent: 'quick', kind: 'error' }] }), 0);
    world.work(200, agents);
    world.work(1, { ...agents, quick: { rate: 0 } });
    expect(shareOf('quick', world.work(200, agents).slice(100))).toBe(1);
  });

  it.each([0, 3, 10, 100].flatMap((before) => [5, 40].map((outage) => [before, outage])))(
    'returns to the default after %i successes and an outage of %i, although its stand-in never failed',
    (before, outage) => {
      const world = new World();
      const agents = { first: { rate: 1 }, other: { rate: 1 } };
      world.work(before, agents);
      world.work(outage, { ...agents, first: { rate: 0, kind: 'error' } });
      const firsts = world.work(200, agents);
      expect(firsts.slice(0, 30)).toContain('first');
      expect(shareOf('first', firsts.slice(120))).toBe(1);
    },
  );

  it('switches at once where retries have not helped', () => {
    const { memory } = new World();
    const after: Failure[] = [{ agent: 'a', kind: 'error' }];
    for (let i = 0; i < 100; i++) {
      learn(memory, outcome('a', i % 5 ? 'success' : 'error'), 0);
      if (i % 5) continue;
      learn(memory, outcome('a', 'error', { after }), 0);
      learn(memory, outcome('b', i % 4 ? 'success' : 'wrong', { after: [...after, ...after] }), 0);
    }
    expect(next(memory, ['a', 'b'], after)).toEqual({
      agent: 'b',
      why: expect.stringMatching(/^A retry of a succeeds/),
    });
  });

  it('takes work from an agent whose drafts people keep changing', () => {
    const { memory } = new World();
    const firsts = Array.from({ length: 60 }, () => {
      const agent = next(memory, ['edited', 'other'])?.agent as string;
      learn(memory, outcome(agent, 'success'), 0);
      if (agent === 'edited') learn(memory, outcome(agent, 'overruled'), 0);
      return agent;
    });
    expect(shareOf('edited', firsts)).toBeLessThan(0.15);
  });

  it('checks on an agent that was down after a quiet hour, and says why', () => {
    const { memory } = new World();
    const report = (agent: string, result: 'success' | 'error', times: number, at = 1): void => {
      for (let i = 0; i < times; i++) learn(memory, outcome(agent, result), at);
    };
    report('a', 'success', 200);
    report('a', 'error', 5);
    report('b', 'success', 3);
    expect(next(memory, ['a', 'b'])).toEqual({ agent: 'b', why: 'a would go first, but has been failing lately.' });
    report('b', 'success', 1, 3_600_000);
    expect(next(memory, ['a', 'b'])).toEqual({ agent: 'a', why: expect.stringMatching(/whether it is well/) });
    // One check-up at a time.
    expect(next(memory, ['a', 'b'])?.agent).toBe('b');
  });
});
