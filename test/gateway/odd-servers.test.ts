import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ODD_TOOLS, rawServer } from '../agents/support/raw-server.js';
import { temporalAddress, uniqueName } from '../support/server.js';
import { approvers, MAIN, markOf, openGateway, textOf } from './gateway.js';

const people = approvers();

test('odd tools are listed and can be called, and a schema that cannot be compiled stops no approved call', async () => {
  const warn = vi.fn();
  const { agent, call, job } = await openGateway({ upstream: rawServer, allow: ['any_of'], warn });
  const { tools } = await agent.listTools();
  expect(tools.slice(0, -1).map(({ name }) => name)).toEqual(ODD_TOOLS.map(({ name }) => name));
  expect(tools[0]).toEqual(ODD_TOOLS[0]);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/no name.*null/)], [expect.stringContaining('{"name":7}')]]);

  expect(textOf(await call('any_of', { share: 1 }))).toContain('"share":1');
  expect(markOf(await call('draft_04', { amount: 0 })).status).toBe('invalid');
  for (const name of ['draft_04', 'lost_ref']) {
    const result = call(name, { amount: 1 });
    await people.answer(job, 'approve');
    expect(textOf(await result)).toContain('"amount":1');
  }
});

test('a long number is refused by name in a call, and reaches the agent digit for digit in a result', async () => {
  const name = uniqueName('raw');
  const words = [
    'mcp',
    '--trust-signals',
    '--name',
    name,
    '--allow',
    'plain',
    '--',
    rawServer.command,
    ...rawServer.args,
  ];
  const gateway = spawn(process.execPath, [MAIN, ...words], { env: { TEMPORAL_ADDRESS: temporalAddress() } });
  const exited = once(gateway, 'exit');
  onTestFinished(() => void gateway.kill('SIGKILL'));
  const lines = createInterface(gateway.stdout)[Symbol.asyncIterator]();
  // The official client would round the numbers itself.
  async function ask(method, params) {
    gateway.stdin.write(`{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}\r\n`);
    return (await lines.next()).value;
  }
  const call = (tool, values) => ask('tools/call', `{"name":"${tool}","arguments":${values}}`);
  await ask('initialize', '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}');

  for (const tool of ['plain', 'nulls']) {
    const { result } = JSON.parse(await call(tool, '{"to":{"id":9007199254740993}}'));
    expect([markOf(result).status, textOf(result)]).toEqual([
      'invalid',
      expect.stringContaining('9007199254740993 in "to.id" cannot be kept exactly'),
    ]);
  }

  const data = '"structuredContent":{"id":9007199254740993,"text":"9007199254740993","sums":[0.10000000000000000001]}';
  const values = JSON.stringify({ result: `{"content":[],${data}}` });
  expect(await call('plain', values)).toContain(data);
  const approved = call('nulls', values);
  const { job } = await people.answer(name, 'approve');
  expect(await approved).toContain(data);
  expect(await approved).not.toContain('quoted');
  expect((await people.client().runs({ job })).items).toHaveLength(1);

  gateway.kill('SIGTERM');
  expect(await exited).toEqual([0, null]);
});
