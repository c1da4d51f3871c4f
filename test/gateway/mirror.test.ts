import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { failureOf } from '../agents/support/contexts.js';
import { API_KEY, httpTestServer, official, testServer } from '../agents/support/servers.js';
import { clientOf, markOf, openGateway, textOf } from './gateway.js';

const outcomeOf = (work) => work.catch(({ code, message, data }) => ({ code, message, data }));

test('the official server looks the same through the gateway as it does directly', async () => {
  const direct = await clientOf({ ...official('everything'), stderr: 'ignore' });
  const { agent } = await openGateway({ upstream: official('everything'), allow: ['*'] });
  const [resource] = (await direct.listResources()).resources;
  const requests = [
    { method: 'resources/list' },
    { method: 'resources/templates/list' },
    { method: 'resources/read', params: { uri: resource.uri } },
    { method: 'resources/read', params: { uri: 'demo://nowhere' } },
    { method: 'prompts/list' },
    { method: 'prompts/get', params: { name: 'args-prompt', arguments: { city: 'Oslo' } } },
    { method: 'prompts/get', params: { name: 'missing' } },
    {
      method: 'completion/complete',
      params: { ref: { type: 'ref/prompt', name: 'completable-prompt' }, argument: { name: 'department', value: 'E' } },
    },
    { method: 'tools/call', params: { name: 'get-tiny-image', arguments: {} } },
    { method: 'tools/call', params: { name: 'get-structured-content', arguments: { location: 'Chicago' } } },
    { method: 'tools/call', params: { name: 'get-sum', arguments: { a: 'one' } } },
  ];
  for (const request of requests) {
    expect(await outcomeOf(agent.request(request))).toEqual(await outcomeOf(direct.request(request)));
  }
  const { tools } = await agent.listTools();
  expect(tools.slice(0, -1)).toEqual((await direct.listTools()).tools);
  expect(tools.at(-1).name).toBe('countersign_result');
  expect([agent.getServerVersion(), agent.getInstructions()]).toEqual([
    direct.getServerVersion(),
    direct.getInstructions(),
  ]);

  const updated = vi.fn();
  agent.setNotificationHandler('notifications/resources/updated', ({ params }) => updated(params.uri));
  await agent.subscribeResource({ uri: resource.uri });
  await agent.callTool({ name: 'toggle-subscriber-updates', arguments: {} });
  await expect.poll(() => updated).toHaveBeenCalledWith(resource.uri);
});

describe.each([
  ['a 2025 client and a 2025 server', 'legacy', async () => testServer()],
  ['a 2026 client and a 2025 server', 'auto', async () => testServer()],
  ['a 2025 client and a 2026 server on HTTP', 'legacy', () => httpTestServer('--only-2026')],
  ['a 2026 client and a 2026 server', 'auto', async () => testServer('--only-2026')],
] as const)('between %s', (_name, mode, start) => {
  test('pages, results, errors, progress and cancellation pass through', async () => {
    const { address, noted } = await start();
    const { agent, call } = await openGateway({ upstream: address, allow: ['*'] }, { versionNegotiation: { mode } });
    expect(agent.getProtocolEra()).toBe(mode === 'auto' ? 'modern' : 'legacy');
    expect(await agent.request({ method: 'tools/list' })).toMatchObject({
      tools: [{ name: 'pay' }],
      nextCursor: 'rest',
    });
    expect((await agent.listTools()).tools.filter(({ name }) => name.startsWith('countersign'))).toHaveLength(1);
    expect(await call('pay', { amount: 5 })).toMatchObject({ structuredContent: { paid: 5 } });
    expect(await call('fail')).toMatchObject({ isError: true, content: [{ text: `Declined for key ${API_KEY}` }] });
    expect(await failureOf(call('refuse'))).toMatchObject({
      code: -32050,
      message: 'Out of stock',
      data: { sku: 'A-1' },
    });

    const cancel = new AbortController();
    const options = { signal: cancel.signal, onprogress: () => cancel.abort() };
    await failureOf(agent.callTool({ name: 'slow', arguments: { ms: 60_000 } }, options));
    await expect.poll(() => noted('cancelled'), { timeout: 10_000 }).toHaveLength(1);
  });
});

test('an upstream that exits fails its calls, and is started again', async () => {
  const { call } = await openGateway({ upstream: testServer().address, allow: ['crash', 'peek', 'slow'] });
  expect((await failureOf(call('crash'))).message).toMatch(/exited with code 3/);
  expect(textOf(await call('peek'))).toBe('Nothing changed');
  for (const error of await Promise.all([call('slow', { ms: 60_000 }), call('crash')].map(failureOf))) {
    expect(error).toMatchObject({ code: -32603, message: expect.stringMatching(/exited with code 3.*\[env API_KEY]/) });
  }
  expect(textOf(await call('peek'))).toBe('Nothing changed');
});

test('allowed calls side by side each get their own result, and a gated one among them still waits', async () => {
  const { address, noted } = testServer();
  const { call } = await openGateway({ upstream: address, allow: ['big', 'slow'], waitMs: 500 });
  await call('big', { bytes: 1 });
  const sizes = [200_000, 1, 70_000, 2];
  const [slow, gated, ...results] = await Promise.all([
    call('slow', { ms: 200 }),
    call('pay', { amount: 1 }),
    ...sizes.map((bytes) => call('big', { bytes })),
  ]);
  expect([textOf(slow), markOf(gated).status]).toEqual(['Done', 'pending']);
  expect(results.map((result) => textOf(result).length)).toEqual(sizes);
  expect(noted('call').map(({ tool }) => tool)).not.toContain('pay');
});

test('what the gateway does not know never reaches the upstream', async () => {
  const { address, noted } = testServer();
  const { agent, call } = await openGateway({ upstream: address, allow: ['pe*'] });
  expect(await failureOf(agent.request({ method: 'shop/empty' }, z.object({})))).toMatchObject({ code: -32601 });
  expect(await failureOf(call('peek/../pay'))).toMatchObject({ code: -32602, message: 'Unknown tool: peek/../pay' });
  expect(noted('call')).toEqual([]);
});

test('a claim to be read-only counts only where it is trusted', async () => {
  const { address, noted } = testServer();
  const { call } = await openGateway({ upstream: address, waitMs: 500 });
  expect(markOf(await call('peek')).status).toBe('pending');
  expect(noted('call')).toEqual([]);
});

test.each([[[]], [['--only-2026']]])('a tool that stops being read-only stops being let through %j', async (flags) => {
  const { address, noted } = testServer(...flags);
  const { agent, call } = await openGateway({ upstream: address, trustReadOnly: true, allow: ['change'], waitMs: 500 });
  const changed = new Promise((resolve) => agent.setNotificationHandler('notifications/tools/list_changed', resolve));
  expect(textOf(await call('peek'))).toBe('Nothing changed');
  await call('change');
  await changed;
  expect(markOf(await call('peek')).status).toBe('pending');
  expect(noted('call').map(({ tool }) => tool)).toEqual(['peek', 'change']);
});
