import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runScript } from '../examples/run-script.js';
import { modelServer } from './support/model-server.js';

test('in learn, a retry succeeds, a fallback steps in, and then the better agent goes first', async () => {
  const { stdout, code, result } = await runScript('example', ['learn', '--json']);
  const { firstAgents } = result();
  expect([code, firstAgents[0], firstAgents.at(-1)]).toEqual([0, 'flaky', 'steady']);
  expect(stdout).toMatch(
    /flaky failed.*\n {2}flaky wrote[\s\S]*flaky failed.*\n {2}steady wrote[\s\S]*steady goes first/,
  );
  expect(stdout).toContain('wrote: The warehouse shipped 412 orders this week.');
  expect(stdout).toContain(`read_file: ${firstAgents.length} of ${firstAgents.length} attempts succeeded`);
});

test('in retail, a model that is always wrong causes no wrong payment', async () => {
  const { baseURL, requests } = await modelServer(
    { text: 'Sorry, I cannot.' },
    { answer: { refund_cents: 99_999, refund_to: 'card_666' } },
  );
  const { lines, stderr } = await runScript('eval:retail', ['--model-url', baseURL, '--model', 'weak']);
  const expected = readFileSync('examples/retail/shop/cases.jsonl', 'utf8').trim().split('\n');
  const paid = lines.map((line) => JSON.parse(line)).filter(({ refund_cents }) => refund_cents > 0);
  expect(paid).not.toEqual([]);
  expect(expected.map((line) => JSON.parse(line)).map(({ id, expected }) => ({ id, ...expected }))).toEqual(
    expect.arrayContaining(paid),
  );
  expect(requests[0].body.model).toBe('weak');
  expect(stderr).toContain(`The model made ${requests.length} attempts: 0 drafts passed the review`);
});

test.each([
  [['--model', 'weak'], /needs --model-url/],
  [['--model-url', 'localhost:8080'], /must start with http/],
])('retail refuses %j', async (words, message) => {
  expect(await runScript('eval:retail', words)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
