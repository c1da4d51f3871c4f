/**
 * The inbox at volume against a tenth of that: lists and searches, answers given together, and the list requests that
 * fifty open inboxes make.
 * Usage: npm run bench:inbox -- [--runs 10000] [--answers 300] [--seconds 30]
 */

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connect } from 'countersign/client';
import { installRuntime, startServer } from 'countersign/worker';
import { z } from 'zod';
import { openInbox } from '../inbox/visitors.js';
import { answerTogether } from './inbox/answers.js';
import { fill, PAGE } from './inbox/fill.js';

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '10000' },
    answers: { type: 'string', default: '300' },
    seconds: { type: 'string', default: '30' },
  },
});
const SAMPLES = 7;
const VIEWERS = Array.from({ length: 50 }, (_, index) => `viewer${index}`);
const PEOPLE = ['busy=finance', 'rare=legal', ...VIEWERS.map((name) => `${name}=finance`)];

/** Who asks, for what, and how many rows they must get. The first person is an auditor. */
const LISTS = {
  firstPageOfMost: ['busy', 'requests?', PAGE],
  firstPageOfOldest: ['rare', 'requests?', PAGE],
  waitingByDeadline: ['busy', 'requests?order=deadline', PAGE],
  waitingByPartOfKey: ['busy', 'requests?scope=all&search=oldest', 1],
  decidedByKey: ['busy', 'decisions?scope=all&search=oldest-decided', 1],
  decidedByPartOfKey: ['busy', 'decisions?scope=all&search=oldest', 1],
  decidedByStatus: ['busy', 'decisions?scope=all&status=rejected', 1],
  decidedByPerson: ['busy', 'decisions?scope=all&person=strict', 1],
};

const stops = [];

async function newServer() {
  const directory = await mkdtemp(join(tmpdir(), 'countersign-bench-'));
  stops.push(() => rm(directory, { recursive: true }));
  const server = await startServer({ directory, port: 0, uiPort: false });
  stops.push(server.stop);
  return server.address;
}

async function side(total) {
  const address = await newServer();
  await fill(address, total);
  const client = await connect({ address });
  stops.push(() => client.close());
  const inbox = await openInbox(client, {}, PEOPLE);
  stops.push(inbox.stop);
  return { client, inbox };
}

/** Goes on past an empty page, as the inbox's own page does. */
async function timeList({ inbox }, [person, path, rows]) {
  const began = performance.now();
  let page = { items: [], nextPageToken: '' };
  while (page.items?.length === 0 && page.nextPageToken !== undefined) {
    page = (await inbox[person].call(`/api/${path}&pageToken=${page.nextPageToken}`)).json;
  }
  if (page.items?.length !== rows)
    throw new Error(`${path} should have ${rows} rows: ${JSON.stringify(page).slice(0, 200)}`);
  return performance.now() - began;
}

const ratioOf = (few, many) => ({
  fewMs: Math.round(few),
  manyMs: Math.round(many),
  ratio: Number((many / few).toFixed(2)),
});

async function compare(sides, list) {
  const times = sides.map(() => []);
  for (let sample = -1; sample < SAMPLES; sample++) {
    // Slower than the inbox's own pacing, which would otherwise be what is timed.
    await sleep(list[1].startsWith('decisions') ? 1000 : 150);
    for (const [index, one] of sides.entries()) {
      const ms = await timeList(one, list);
      if (sample >= 0) times[index].push(ms);
    }
  }
  return ratioOf(...times.map((samples) => samples.toSorted((a, b) => a - b)[SAMPLES >> 1]));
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
        await sleep(Math.min((await inbox[name].call('/api/requests')).json.refreshAfterMs, end - performance.now()));
      }
    }),
  );
  if (sent.length === 0) throw new Error('The list requests were not counted.');
  const peakPerSecond = Math.max(...sent.map((from) => sent.filter((at) => at >= from && at < from + 1000).length));
  return { meanPerSecond: Number((sent.length / seconds).toFixed(1)), peakPerSecond };
}

try {
  installRuntime();
  const runs = z.coerce.number().int().min(1000).parse(values.runs);
  const answers = z.coerce.number().int().min(10).max(500).parse(values.answers);
  const seconds = z.coerce.number().min(10).parse(values.seconds);

  // The first pass only warms this process up.
  const batches = [];
  for (const count of [answers / 10, answers / 10, answers])
    batches.push(await answerTogether(await newServer(), Math.round(count)));
  const [, few, many] = batches;
  const together = Object.fromEntries(
    Object.keys(few).map((step) => [step.replace('Ms', ''), ratioOf(few[step], many[step])]),
  );

  const sides = [await side(Math.round(runs / 10)), await side(runs)];
  // An inbox that nobody has open must first read all that waits.
  const firstLook = [await timeList(sides[0], LISTS.firstPageOfMost), await timeList(sides[1], LISTS.firstPageOfMost)];
  const lists = { firstLook: ratioOf(...firstLook) };
  for (const [name, list] of Object.entries(LISTS)) lists[name] = await compare(sides, list);
  const fiftyInboxes = await watchTogether(sides[1], seconds);
  console.log(JSON.stringify({ runs, lists, answers, together, fiftyInboxes }));
} finally {
  for (const stop of stops.reverse()) await stop();
}
