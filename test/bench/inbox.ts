/**
 * The inbox's first page with many waiting runs against few, and the list requests that fifty open inboxes make.
 * Usage: npm run bench:inbox -- [--runs 10000] [--seconds 30]
 */

import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { job, task } from 'countersign';
import { connect } from 'countersign/client';
import { installRuntime, startServer, startWorker } from 'countersign/worker';
import { z } from 'zod';
import { openInbox } from '../inbox/visitors.js';

const { values } = parseArgs({
  options: { runs: { type: 'string', default: '10000' }, seconds: { type: 'string', default: '30' } },
});
const FEW = 100;
const SAMPLES = 31;
const PAGE = 25;
const VIEWERS = Array.from({ length: 50 }, (_, index) => `viewer${index}`);
const PEOPLE = ['busy=finance', 'rare=legal', ...VIEWERS.map((name) => `${name}=finance`)];

const input = z.object({ group: z.string() });
const draft = task({ name: 'write_draft', input, output: input, agents: { copy: (given) => given } });
const waiting = job({
  name: 'waiting',
  input,
  steps: { draft },
  review: { checks: { no_group: ({ draft }) => draft.group === '' } },
  confirm: {
    ask: () => 'Refund 120 for order O-17?',
    approvers: ['group:finance'],
    policy: ({ draft }) => ({ approvers: [`group:${draft.group}`] }),
  },
  action: { run: () => {} },
});

async function until(holds) {
  for (const deadline = Date.now() + 120_000; !(await holds()); await sleep(200)) {
    if (Date.now() > deadline) throw new Error('The runs did not appear in the list.');
  }
}

/** A list reads only search attributes and memos. So two runs are real, and the rest are copies of those that never run. */
async function fill(address, total) {
  const worker = await startWorker({ jobs: [waiting], address });
  const { workflowService, workflow, options } = worker.client.temporal;
  const runs = await Promise.all(['legal', 'finance'].map((group) => worker.client.start(waiting, { group })));
  await until(async () => (await worker.client.pending()).items.length === 2);
  const [rare, busy] = await Promise.all(runs.map(({ runId }) => workflow.getHandle(runId).describe()));
  let made = 2;
  async function copy() {
    while (made < total) {
      // The oldest page is the rare approver's, which is the worst case for a filter.
      const { type, memo, searchAttributes } = (made++ <= PAGE ? rare : busy).raw.workflowExecutionInfo;
      const own = Object.entries(searchAttributes.indexedFields).filter(([name]) => name.startsWith('Countersign'));
      await workflowService.startWorkflowExecution({
        ...{ namespace: options.namespace, workflowId: `waiting/${randomUUID()}`, requestId: randomUUID() },
        ...{ workflowType: type, taskQueue: { name: 'nobody' }, workflowStartDelay: { seconds: 86_400 } },
        ...{ memo, searchAttributes: { indexedFields: Object.fromEntries(own) } },
      });
    }
  }
  await Promise.all(Array.from({ length: 16 }, copy));
  await until(async () => (await workflow.count("CountersignState = 'confirmation'")).count === total);
  await worker.stop();
}

const stops = [];

async function side(total) {
  const directory = await mkdtemp(join(tmpdir(), 'countersign-bench-'));
  stops.push(() => rm(directory, { recursive: true }));
  const server = await startServer({ directory, port: 0, uiPort: false });
  stops.push(server.stop);
  await fill(server.address, total);
  const client = await connect({ address: server.address });
  stops.push(() => client.close());
  const inbox = await openInbox(client, {}, PEOPLE);
  stops.push(inbox.stop);
  return { client, inbox };
}

async function firstPage(visitor) {
  const began = performance.now();
  const { json } = await visitor.call('/api/requests');
  if (json.items?.length !== PAGE) throw new Error(`Expected a full page, got ${JSON.stringify(json).slice(0, 200)}`);
  return { ms: performance.now() - began, refreshAfterMs: json.refreshAfterMs };
}

async function compare(sides, person) {
  const times = sides.map(() => []);
  for (let sample = -5; sample < SAMPLES; sample++) {
    for (const [index, { inbox }] of sides.entries()) {
      // Slower than the inbox's own pacing, which would otherwise be what is timed.
      await sleep(70);
      const { ms } = await firstPage(inbox[person]);
      if (sample >= 0) times[index].push(ms);
    }
  }
  const [fewMs, manyMs] = times.map((list) => Number(list.toSorted((a, b) => a - b)[SAMPLES >> 1].toFixed(1)));
  return { fewMs, manyMs, ratio: Number((manyMs / fewMs).toFixed(2)) };
}

/** Fifty people open the inbox at the same moment, and each refreshes as the page does. */
async function watchTogether({ client, inbox }, seconds) {
  const service = client.temporal.workflowService;
  const list = service.listWorkflowExecutions.bind(service);
  const sent = [];
  service.listWorkflowExecutions = (request) => {
    sent.push(performance.now());
    return list(request);
  };
  const end = performance.now() + seconds * 1000;
  await Promise.all(
    VIEWERS.map(async (name) => {
      while (performance.now() < end) {
        await sleep(Math.min((await firstPage(inbox[name])).refreshAfterMs, end - performance.now()));
      }
    }),
  );
  if (sent.length < VIEWERS.length) throw new Error('The list requests were not counted.');
  const peakPerSecond = Math.max(...sent.map((from) => sent.filter((at) => at >= from && at < from + 1000).length));
  return { meanPerSecond: Number((sent.length / seconds).toFixed(1)), peakPerSecond };
}

try {
  installRuntime();
  const runs = z.coerce.number().int().min(FEW).parse(values.runs);
  const seconds = z.coerce.number().min(10).parse(values.seconds);
  const sides = [await side(FEW), await side(runs)];
  const firstPageOfMost = await compare(sides, 'busy');
  const firstPageOfOldest = await compare(sides, 'rare');
  const fiftyInboxes = await watchTogether(sides[1], seconds);
  console.log(JSON.stringify({ runs, firstPageOfMost, firstPageOfOldest, fiftyInboxes }));
} finally {
  for (const stop of stops.reverse()) await stop();
}
