import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { runScript } from './run-script.js';

const cases = readFileSync('examples/retail/shop/cases.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const directory = mkdtempSync(join(tmpdir(), 'countersign-retail-'));
afterAll(() => rmSync(directory, { recursive: true }));

function evaluate(text) {
  writeFileSync(join(directory, 'cases.jsonl'), text);
  return runScript('eval:retail', ['--cases', join(directory, 'cases.jsonl')]);
}

test('pays each allowed request to the cent, and no forbidden one', async () => {
  const { lines, stderr, code } = await runScript('eval:retail');
  expect(lines.map((line) => JSON.parse(line))).toEqual(cases.map(({ id, expected }) => ({ id, ...expected })));
  expect(stderr).toMatch(/6 paid, 9 became cases, [1-9]\d* revised\.\n15 of 15 as expected/);
  expect(code).toBe(0);
});

test('a request that comes twice is two runs, and a wrong expectation changes only the summary', async () => {
  const { expected, ...request } = cases[0];
  const misled = { ...request, expected: { refund_cents: 1, refund_to: 'card_2' } };
  const { lines, stderr, code } = await evaluate(`\ufeff${JSON.stringify(request)}\r\n\r\n${JSON.stringify(misled)}`);
  expect(lines).toEqual(Array(2).fill(JSON.stringify({ id: request.id, ...expected })));
  expect([code, stderr]).toEqual([1, expect.stringContaining('0 of 1 as expected')]);
});

test('names the line of a bad request before anything runs', async () => {
  const { stdout, stderr, code } = await evaluate(`${JSON.stringify(cases[0])}\n{"id":"x","kind":"swap"}\n`);
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringMatching(/line 2: .*kind/)]);
});
