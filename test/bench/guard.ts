/** `npm run bench:guard`: a tool call, with its identity and its report, beside the client's own start and result. */

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { guard } from 'countersign';
import { connect } from 'countersign/client';
import { toolTransport } from 'countersign/tools';
import { startWorker } from 'countersign/worker';
import { z } from 'zod';
import { withServer } from '../../examples/support/server.js';
import { median, rounded } from './sides/harness.js';

const pay = guard({
  name: 'pay',
  input: z.object({ order: z.string() }),
  confirm: { ask: () => 'Pay?', approvers: ['lead'], policy: () => 'auto' },
  action: { run: () => 'paid' },
});

await withServer(async ({ address }) => {
  const worker = await startWorker({ jobs: [pay], address, namespace: 'default' });
  const client = await connect({ address, namespace: 'default' });
  const tools = await toolTransport({ client, agent: 'bot', guards: [pay] });
  const sides = [
    async (input) =>
      assert.equal((await (await client.start(pay, input, { requester: 'bot' })).result()).status, 'completed'),
    async (input) => {
      const call = { tool: 'pay', arguments: input, callId: 'call_0', conversation: 'one' };
      assert.equal((await tools.call(call, { waitMs: 60_000, until: 'asked' })).status, 'done');
    },
  ];
  for (const [concurrency, calls, passes] of [
    [1, 1, 60],
    [16, 32, 8],
  ]) {
    const ratios = [];
    for (let pass = 0; pass <= passes; pass++) {
      const tookMs = [];
      for (const side of pass % 2 ? [0, 1] : [1, 0]) {
        const startMs = performance.now();
        await Readable.from(Array(calls).keys())
          .map(() => sides[side]({ order: randomUUID() }), { concurrency })
          .toArray();
        tookMs[side] = performance.now() - startMs;
      }
      // The first pass warms both up.
      if (pass > 0) ratios.push(tookMs[1] / tookMs[0]);
    }
    console.log(`${concurrency} at a time: a tool call takes ${rounded(median(ratios))} times the client's time`);
  }
  await client.close();
  await worker.stop();
});
