import { describe, expect, test } from 'vitest';
import { runScript } from './run-script.js';

describe('confirm', () => {
  test.each([
    ['y\n', 'approved', 1, true],
    ['n\n', 'rejected', 1, false],
    ['abc\r\n Ｙ \r\n', 'approved', 2, true],
    ['abc\n'.repeat(4), 'exceeded_max_retries', 4, false],
    [undefined, 'exceeded_max_retries', 4, false],
  ])('%j ends %s on attempt %i', async (input, status, attempts, executed) => {
    const { result, code } = await runScript('example', ['confirm', '--json'], input);
    expect([code, result()]).toEqual([0, { status, attempts, executed }]);
  });
});

describe('review', () => {
  const first = { amount: 150, problems: ['amount_exceeds_paid'] };
  const evidence = ['order:O-17', 'policy:R-1'];

  test('the second round puts the amount right', async () => {
    const { result } = await runScript('example', ['review', '--json']);
    expect(result()).toEqual({ status: 'approved', rounds: [first, { amount: 120, problems: [] }], evidence });
  });

  test('with one round it needs a person', async () => {
    const { result } = await runScript('example', ['review', '--json', '--max-rounds', '1']);
    expect(result()).toEqual({ status: 'needs_human', rounds: [first], evidence });
  });

  test.each(['0', '1.5', 'two'])('refuses %s rounds', async (rounds) => {
    const { code, stderr } = await runScript('example', ['review', '--max-rounds', rounds]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('whole number')]);
  });
});

test("a team's own workflow uses all three building blocks", async () => {
  const { result } = await runScript('example', ['own-workflows', '--json']);
  expect(result()).toEqual({ status: 'approved', ledger: [{ orderId: 'O-17', amount: 120 }] });
});

describe('npm start', () => {
  test('shows both rounds, asks, pays and links to the run', async () => {
    const { stdout, code } = await runScript('start', [], 'y\n');
    expect(code).toBe(0);
    expect(stdout).toMatch(/Round 1.*amount_exceeds_paid.*Round 2.*Refund 120 for order O-17\?.*completed/s);
    expect(stdout).toContain('Ledger: [{"orderId":"O-17","amount":120}]');
    expect(stdout).toMatch(/http:\/\/127\.0\.0\.1:\d+\/namespaces\/default\/workflows\/refund%2FO-17/);
  });

  test('pays nothing and exits when its input ends without an answer', async () => {
    const { stdout } = await runScript('start', [], '');
    expect(stdout).toMatch(/Status: cancelled.*Ledger: \[\]/s);
  });
});
