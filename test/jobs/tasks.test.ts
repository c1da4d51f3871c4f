import { TaskError } from 'countersign';
import { describe, expect, test } from 'vitest';
import { served } from '../support/served.js';

const attemptsOf = ({ rounds }) => rounds[0].tasks.find(({ task }) => task === 'write_draft').attempts;
const summary = (record) => attemptsOf(record).map(({ agent, result, error }) => [agent, result, error]);
const plain = ({ amount }) => ({ amount });

async function firstRound(draft) {
  const run = await (await served({ draft })).start();
  const request = await run.asked();
  return { request, record: await run.get() };
}

describe.each([false, true])('quick: %s', (quick) => {
  test('every attempt is recorded, also those that Temporal retried', async () => {
    let calls = 0;
    const flaky = (input) => (++calls < 3 ? Promise.reject(new Error(`Busy ${calls}.`)) : plain(input));
    const { record } = await firstRound({ quick, agents: { flaky } });
    expect(summary(record)).toEqual([
      ['flaky', 'error', 'Busy 1.'],
      ['flaky', 'error', 'Busy 2.'],
      ['flaky', 'success', undefined],
    ]);
    expect(attemptsOf(record).every(({ durationMs }) => durationMs >= 0)).toBe(true);
  });

  test('two failing agents with three attempts each get six calls, and one failure names both causes', async () => {
    const calls = [];
    const failing = (name) => () => Promise.reject(new Error(`${name} is down`, calls.push(name)));
    const { request } = await firstRound({ quick, maxAttempts: 3, agents: { a: failing('a'), b: failing('b') } });
    expect(calls.toSorted()).toEqual(['a', 'a', 'a', 'b', 'b', 'b']);
    expect(request.question).toBe('Every agent of "write_draft" failed. a: a is down; b: b is down');
  });

  test('invalid output and permanent errors go straight to another agent', async () => {
    const locked = () => Promise.reject(new TaskError('Bad key.', { kind: 'permanent' }));
    const { record } = await firstRound({ quick, agents: { wordy: () => 'ten', locked, plain } });
    const tried = attemptsOf(record).map(({ agent }) => agent);
    expect([tried[0], tried.at(-1), new Set(tried).size]).toEqual(['wordy', 'plain', tried.length]);
  });

  test('an agent that asks for a day of rest gives way to another', async () => {
    const limited = () => Promise.reject(new TaskError('Quota spent.', { retryAfterMs: 86_400_000 }));
    const { record } = await firstRound({ quick, agents: { limited, plain } });
    expect(attemptsOf(record).map(({ agent }) => agent)).toEqual(['limited', 'plain']);
  });

  test('invalid input fails at once', async () => {
    const picky = () => Promise.reject(new TaskError('No such order.', { kind: 'invalid_input' }));
    const { record } = await firstRound({ quick, agents: { picky, plain } });
    expect(summary(record)).toEqual([['picky', 'invalid_input', 'No such order.']]);
  });

  test('an agent that ignores its time-out is left behind', async () => {
    const agents = { stuck: () => new Promise(() => {}), plain };
    const { record } = await firstRound({ quick, timeout: 500, maxAttempts: 1, agents });
    expect(summary(record)).toEqual([
      ['stuck', 'error', 'Timed out after 500 ms.'],
      ['plain', 'success', undefined],
    ]);
  });

  test('a result of 3 MB fails once, naming the agent, the size and the limit', async () => {
    const agents = { verbose: () => ({ amount: 1, memo: 'x'.repeat(3_000_000) }) };
    const { request, record } = await firstRound({ quick, agents });
    expect(request.question).toMatch(/verbose: .*3000022 bytes, over the limit of 262144/);
    expect(attemptsOf(record)).toHaveLength(1);
  });
});
