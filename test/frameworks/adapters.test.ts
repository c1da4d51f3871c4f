/** Each real framework, with a scripted model, against a real worker and inbox. */

import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { guard } from 'countersign';
import { startWorker } from 'countersign/worker';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { issueToken } from '../../client/api/tokens.js';
import { installFrameworks } from '../../examples/airline/install-frameworks.js';
import { scriptedModel } from '../../examples/airline/ways/scripted-model.js';
import { loadWay } from '../../examples/airline/ways/way.js';
import { reply } from '../../examples/guard/agent.js';
import { refund as documented } from '../../examples/guard/refund.js';
import { newShop, Refund } from '../acting/shop.js';
import { openInbox } from '../inbox/visitors.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress } from '../support/server.js';

const SECRET = 'a secret that is long enough for an inbox';
const shop = newShop();
const refund = guard({
  name: shop.id,
  // A framework that filled this in on one pass and not on the next would make two calls of one.
  input: Refund.extend({ reason: z.string().default('none') }),
  checks: { too_much: ({ draft }) => draft.amount > 100 && 'Too much.' },
  confirm: { ask: () => 'Refund?', approvers: ['lead'], policy: ({ draft }) => (draft.amount <= 20 ? 'auto' : {}) },
  action: { run: (call) => shop.pay(call) ?? 'paid' },
});
const directory = mkdtempSync(join(tmpdir(), 'countersign-frameworks-'));
const scriptOf = (order, amount = 50, conversation = order) => ({
  conversation,
  tool: refund.name,
  arguments: { order, amount },
});
const paid = (order) => shop.ledger.filter((entry) => entry.order === order).length;
let worker, inbox, access;

beforeAll(async () => {
  installFrameworks();
  worker = await startWorker({ jobs: [refund, documented], address: temporalAddress() });
  inbox = await openInbox(worker.client, { COUNTERSIGN_INBOX_SECRET: SECRET });
  const { token } = await issueToken(worker.client.temporal, SECRET, {
    agent: 'bot',
    jobs: [refund.name, documented.name],
    lifeMs: 3_600_000,
  });
  access = { url: inbox.url, token };
}, 600_000);

afterAll(async () => {
  await inbox.stop();
  await worker.stop();
  rmSync(directory, { recursive: true });
});

/** The turn that a new process took before it was killed. */
async function inProcess(via, script, saved = undefined) {
  const env = { ...process.env, AGENT: JSON.stringify({ via, access, directory, script, saved }) };
  const child = fork('node_modules/jiti/lib/jiti-cli.mjs', ['test/frameworks/agent-process.ts'], { env, execArgv: [] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exit = once(child, 'exit');
  const [turn] = await Promise.race([
    once(child, 'message'),
    exit.then(() => Promise.reject(new Error('It crashed.'))),
  ]);
  child.kill('SIGKILL');
  await exit;
  return turn;
}

describe.each(['ai', 'langgraph', 'openai', 'mastra'])('%s', (via) => {
  const here = async () => (await loadWay(via))({ client: worker.client, agent: 'bot', guards: [refund] }, directory);

  test('killed while its call waits, and resumed twice at once, it acts once and carries on', async () => {
    const script = scriptOf(`${via}-killed`);
    const { runId, saved, native } = await inProcess(via, script);
    expect([paid(script.conversation), native]).toEqual([0, []]);
    await runOn(worker.client, runId).approve();
    const turns = await Promise.all([inProcess(via, script, saved), inProcess(via, script, saved)]);
    const carriedOn = turns.filter(({ said }) => said?.includes('Done, approved by lead.'));
    // Mastra lets only one process resume a run.
    expect(carriedOn.length, JSON.stringify(turns)).toBeGreaterThanOrEqual(via === 'mastra' ? 1 : 2);
    expect(paid(script.conversation)).toBe(1);
  }, 240_000);

  test("the framework's own approval, with nobody's behind it, does nothing", async () => {
    const agent = await here();
    const script = scriptOf(`${via}-forged`);
    const { runId, saved } = await agent.start(script);
    const forged = await agent.resume(script, saved);
    if (['ai', 'openai'].includes(via)) expect(forged.said).toMatch(/^Pending/);
    else expect(forged.runId).toBe(runId);
    const run = runOn(worker.client, runId);
    await run.answer(await run.asked(), 'no', 'lead', { note: 'Not this one.' });
    expect((await agent.resume(script, forged.saved ?? saved)).said).toContain(
      'Rejected by lead, and nothing was done. Reason: Not this one.',
    );
    expect(paid(script.conversation)).toBe(0);
  });

  test('a call that needs nobody does not pause, and the same id in another conversation is a new call', async () => {
    const agent = await here();
    const order = `${via}-free`;
    expect((await agent.start(scriptOf(order, 101, `${order}-0`))).said).toContain('[too_much] Too much.');
    for (const turn of [1, 2])
      expect((await agent.start(scriptOf(order, 5, `${order}-${turn}`))).said).toContain('Done.');
    expect(paid(order)).toBe(2);
  });
});

test("the README's agent is told why its call is refused", async () => {
  const model = scriptedModel({ tool: 'refund', arguments: { orderId: 'O-17', amount: 150 } });
  const said = await reply(model, access.url, access.token, 'chat', [{ role: 'user', content: 'Refund me.' }]);
  expect(said).toBe('Refused, and nothing was done. [amount_exceeds_paid] Only 120 was paid.');
});

test('an agent whose inbox is away pauses, and is not told of a failure that it would try again', async () => {
  const closed = await openInbox(worker.client, { COUNTERSIGN_INBOX_SECRET: SECRET });
  await closed.stop();
  const [script, way] = [scriptOf('away', 5), await loadWay('ai')];
  const { saved } = await (await way({ ...access, url: closed.url, guards: [refund] }, directory)).start(script);
  expect([(await (await way(access, directory)).resume(script, saved)).said, paid('away')]).toEqual([
    'Done. Result: "paid"',
    1,
  ]);
});

test("the adapters and their agents fit the frameworks' real types", async () => {
  const faults = await new Promise((resolve) => {
    execFile('node_modules/.bin/tsc', ['-p', 'examples/airline/frameworks'], (error, output) =>
      resolve(error && output),
    );
  });
  expect(faults).toBeNull();
}, 240_000);
