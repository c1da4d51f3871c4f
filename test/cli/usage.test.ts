import { expect, test } from 'vitest';
import { freePort } from '../../worker/ports.js';
import { countersign } from './command.js';

test('the help lists every command without loading Temporal', async () => {
  const { code, stdout, stderr } = await countersign(['--help'], { env: { NODE_DEBUG: 'module,esm' } });
  expect(code).toBe(0);
  for (const name of [
    'init',
    'dev',
    'worker',
    'inbox',
    'mcp',
    'token',
    'key',
    'doctor',
    'run',
    'pending',
    'approve',
    'reject',
    'answer',
    'show',
    'cancel',
    'limits',
    'stats',
    'steer',
    'audit',
  ]) {
    expect(stdout).toMatch(new RegExp(`^  ${name} `, 'm'));
  }
  expect(stderr).toContain('commander');
  expect(stderr.match(/node_modules\/(@temporalio|zod|hono|jiti)/)?.[0]).toBeUndefined();
});

test.each([
  [['aprove', 'k7m2x9qp'], /unknown command 'aprove'.*Did you mean approve/s],
  [['run', 'refund'], /missing required argument 'input'/],
  [['run', 'input.json', 'refund'], /name comes first/],
  [['run', 'refund', 'nothing.json'], /nothing.json: there is no such file/],
  [['run', 'refund', 'inputs.jsonl', '--key', 'k'], /--key names one run/],
  [['run', 'refund', 'package.json/inputs.jsonl'], /there is no such file/],
  [['approve', 'refund/O-17'], /not a request's id/],
  [['approve', 'k7m2x9qp', '--as', ' '], /--as.*is empty/],
  [['answer', 'k7m2x9qp', 'aprove'], /Choose one of approve, reject/],
  [['answer', 'k7m2x9qp', 'edit'], /needs --set/],
  [['answer', 'k7m2x9qp', 'approve', '--set', 'amount=1'], /only with edit/],
  [['audit', '--from', '01/02/2027'], /Give a day in UTC/],
  [['dev', '--port', '70000'], /from 0 to 65535/],
])('%j gets one message and exit code 2', async (args, message) => {
  const { code, stdout, stderr } = await countersign(args, {
    env: { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort(0, 'nothing')}` },
  });
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr.match(/^\S/gm)).toHaveLength(1);
});

test('a server that is not there is named, and --json gives the code', async () => {
  const address = `127.0.0.1:${await freePort(0, 'nothing')}`;
  const { code, stdout, stderr } = await countersign(['pending', '--json', '--address', address]);
  expect(code).toBe(3);
  expect(stderr).toContain(address);
  expect(JSON.parse(stdout).error.code).toBe('unreachable');
});
