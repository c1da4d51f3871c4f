/** Users' code that blocks, throws where nobody catches, or ends the process, in the `worker` command. */

import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { connect } from '../../client/index.js';
import { launch } from '../cli/command.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress, uniqueName } from '../support/server.js';

const JOB_FILE = fileURLToPath(new URL('unruly-job.ts', import.meta.url));
const SLOW = 100_000;
const client = await connect({ address: temporalAddress() });
afterAll(() => client.close());

function unruly({ onTestFinished }, settings = {}) {
  const env = { TEMPORAL_ADDRESS: temporalAddress(), JOB_NAME: uniqueName('unruly'), ...settings };
  const workers = [];
  let printed = '';
  onTestFinished(() => {
    for (const { child } of workers) child.kill('SIGKILL');
  });
  return {
    async serve() {
      const worker = launch(['worker', JOB_FILE], { env });
      workers.push(worker);
      worker.child.stdout.on('data', (text) => {
        printed += text;
      });
      await worker.printed(/Serving /);
      return worker;
    },
    start: async (input) => runOn(client, (await client.start(env.JOB_NAME, input)).runId),
    calls: (line) => printed.split('\n').filter((one) => one === line).length,
  };
}

const attemptsOf = async (run, step) =>
  (await run.get()).rounds[0].tasks.find(({ task }) => task === step).attempts.map(({ result }) => result);

async function activityTimedOut({ handle }) {
  const { events } = await handle.fetchHistory();
  return events.some((event) => event.activityTaskTimedOutEventAttributes);
}

// Apart from the others, whose workers would take the processor while these have ten seconds to send a heartbeat.
describe('inside its time-out', () => {
  test.concurrent(
    'an action that blocks completes once, and so do the action and the agent beside it',
    async (context) => {
      const { serve, start, calls } = unruly(context);
      const worker = await serve();
      const blocker = await start({ id: 'blocker', action: 'block' });
      const paying = await start({ id: 'paying', action: 'wait' });
      const thinking = await start({ id: 'thinking', agent: 'wait' });
      await paying.approve();
      await Promise.all([worker.printed(/paying action/), worker.printed(/thinking agent/)]);
      await blocker.approve();
      expect((await blocker.ended()).status).toBe('completed');
      worker.child.stdin.end();
      expect((await paying.ended()).status).toBe('completed');
      await thinking.asked();
      expect(await attemptsOf(thinking, 'draft')).toEqual(['success']);
      expect(['blocker action', 'paying action', 'thinking agent'].map(calls)).toEqual([1, 1, 1]);
    },
    SLOW,
  );

  test.concurrent(
    'an agent that blocks and then fails has made one failed attempt',
    async (context) => {
      const { serve, start, calls } = unruly(context);
      await serve();
      const run = await start({ id: 'run', agent: 'blockAndFail' });
      await context.expect
        .poll(async () => (await run.get()).requests.length, { timeout: SLOW, interval: 1000 })
        .toBe(1);
      expect([await attemptsOf(run, 'draft'), calls('run agent')]).toEqual([['error', 'success'], 1]);
    },
    SLOW,
  );
});

test.concurrent.for([
  ['blocks past its time-out', 'hang', '4 seconds'],
  ['blocks, and whose worker is then paused,', 'block', '5 minutes'],
])('an action that %s is given up on', { timeout: SLOW }, async ([, action, ACTION_TIMEOUT], context) => {
  const { serve, start } = unruly(context, { ACTION_TIMEOUT });
  const worker = await serve();
  const run = await start({ id: 'run', action });
  await run.approve();
  await worker.printed(/run action/);
  if (action === 'block') {
    const beaten = async () => Boolean((await run.handle.describe()).raw.pendingActivities[0]?.lastHeartbeatTime);
    await context.expect.poll(beaten, { timeout: SLOW, interval: 500 }).toBe(true);
    worker.child.kill('SIGSTOP');
  }
  await context.expect.poll(() => activityTimedOut(run), { timeout: 60_000, interval: 1000 }).toBe(true);
});

test.concurrent(
  'a rejection or an exception that nobody handles is logged, and the worker goes on',
  async (context) => {
    const { serve, start } = unruly(context);
    const worker = await serve();
    for (const quick of ['reject', 'throwLater']) {
      expect((await (await start({ id: quick, quick })).asked()).kind).toBe('confirmation');
    }
    await worker.printed(/Left behind.*nothing handled that/);
    await worker.printed(/SyntaxError.*nothing caught it/);
    worker.child.kill('SIGTERM');
    expect((await worker.ended).code).toBe(0);
  },
  SLOW,
);

test.concurrent(
  'a quick agent that ends its worker runs out of attempts',
  async (context) => {
    const { serve, start, calls } = unruly(context);
    const first = await serve();
    const run = await start({ id: 'run', quick: 'exit' });
    expect((await first.ended).code).toBe(9);
    // Once more, as an ordinary activity, whose one attempt Temporal counts.
    expect((await (await serve()).ended).code).toBe(9);
    await serve();
    expect((await run.asked()).question).toContain('its worker was lost');
    expect([await attemptsOf(run, 'first'), calls('run quick')]).toEqual([['unknown'], 2]);
  },
  SLOW,
);
