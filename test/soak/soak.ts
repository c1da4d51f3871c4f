/** `npm run soak`: runs jobs while it kills, pauses and redeploys their workers, then counts what the bank saw. */

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connect } from 'countersign/client';
import { startServer } from 'countersign/worker';
import { randomLcg } from 'd3-random';
import { newSigner } from '../support/signing.js';
import { startBank } from './bank.js';
import { seeTicketThrough } from './people.js';
import { planTickets } from './plans.js';
import { judgeProcedures } from './procedure-verdict.js';
import { AIMS, planProcedures, seeProcedureThrough } from './procedures.js';
import { judgeSoak } from './verdict.js';
import { startWorkerProcess } from './worker-process.js';

const [flag, text] = [{ type: 'boolean' }, { type: 'string' }];
const options = { json: flag, short: flag, 'break-key': flag, seed: text, runs: text, workers: text };
const { values: flags } = parseArgs({ options });

function countOf(name, byDefault) {
  const count = Number(flags[name] ?? byDefault);
  if (!Number.isInteger(count) || count < 1) throw new Error(`--${name} must be a whole number above 0.`);
  return count;
}

const tickets = countOf('runs', flags.short ? 80 : 1000);
const workerCount = countOf('workers', 2);
const IN_FLIGHT = Math.min(48, Math.ceil(tickets / 4));
/** A run is stuck once no run at all has ended for this long. */
const STUCK_AFTER_MS = 120_000;
/** Long enough for Temporal to give the worker up, and for people to settle what it was doing. */
const PAUSE_MS = 20_000;
/** How long a worker that wakes is given to make its calls and report them. */
const WAKING_MS = 5000;

const random = randomLcg(countOf('seed', 1));
const directory = await mkdtemp(join(tmpdir(), 'countersign-soak-'));
// A server that is not ours is never killed.
const foreignAddress = process.env.COUNTERSIGN_TEST_ADDRESS;
let server = foreignAddress ? undefined : await startServer({ directory, port: 0, uiPort: false });
const address = foreignAddress ?? server.address;

let onCall;
const bank = await startBank(async (call) => {
  onCall?.(call);
  if (call.operation === 'pay') await sleep(100);
  if (call.operation === 'step') await killAtStep(call);
});
const suffix = `_${Date.now().toString(36)}`;
const inbox = newSigner();
const settings = {
  publicKey: inbox.publicKey,
  address,
  bankUrl: bank.url,
  suffix,
  breakKey: flags['break-key'],
  changed: false,
};
const workers = await Promise.all(Array.from({ length: workerCount }, () => startWorkerProcess(settings)));
const client = await connect({ address });

const diaries = [];
const answeredTickets = new Set();
let started = 0;
let lastEndAt = Date.now();
let awake = Promise.resolve();
const isOver = () => Date.now() - lastEndAt > STUCK_AFTER_MS;

/** The place of the worker that next makes such a call, while it waits for the reply. */
async function nextCaller(isWanted) {
  const called = new Promise((resolve) => {
    onCall = (call) => isWanted(call) && resolve(workers.findIndex(({ pid }) => pid === call.pid));
  });
  return Math.max(0, await Promise.race([called, sleep(3000, 0)]));
}

const isPayment = ({ operation }) => operation === 'pay';
const isLastRead = ({ operation, ticket }) => operation === 'read' && answeredTickets.has(ticket);

const replacements = workers.map(() => Promise.resolve());

/** Several kills can aim at one place, so they take turns. */
function replaceWorker(place) {
  replacements[place] = replacements[place].then(async () => {
    await workers[place].kill();
    workers[place] = await startWorkerProcess(settings);
  });
  return replacements[place];
}

/** Inside a step, the caller dies before the reply. After one, it dies while the run moves on to the next. */
async function killAtStep({ ticket, name, undo, pid }) {
  const plan = procedurePlans.find(({ input }) => input.ticket === ticket);
  const place = workers.findIndex((worker) => worker.pid === pid);
  if (plan.kill?.name !== name || plan.kill.undo !== undo || place < 0) return;
  const { aim } = plan.kill;
  plan.kill = undefined;
  stepKills[aim]++;
  if (aim.startsWith('inside')) await replaceWorker(place);
  else lateKills.push(sleep(10 + 40 * random()).then(() => replaceWorker(place)));
}

const DISRUPT = {
  workerKills: async () => replaceWorker(await nextCaller(isPayment)),
  async serverKills() {
    await nextCaller(isPayment);
    process.kill(server.pid, 'SIGKILL');
    await server.exited;
    server = await startServer({ directory, port: Number(address.split(':')[1]), uiPort: false });
  },
  async pauses() {
    const worker = workers[await nextCaller(isLastRead)];
    worker.pause();
    awake = sleep(PAUSE_MS).then(() => sleep(WAKING_MS, worker.resume()));
    await awake;
  },
  /** One worker at a time, so for a while both versions of the jobs are served. */
  async deploys() {
    settings.changed = true;
    for (const place of workers.keys()) await replaceWorker(place);
  },
};

/** Each disruption, with how many tickets start before it. They are spread over the first four fifths. */
function planDisruptions() {
  const perThousand = { workerKills: 32, serverKills: server ? 6 : 0, pauses: 6 };
  const spread = ([what, rate]) => {
    const count = Math.ceil((rate * tickets) / 1000);
    return Array.from({ length: count }, (_, i) => ({ what, after: (0.8 * tickets * (i + random())) / count }));
  };
  const deploy = { what: 'deploys', after: tickets / 2 };
  return [...Object.entries(perThousand).flatMap(spread), deploy].sort((a, b) => a.after - b.after);
}

const plans = planTickets(tickets, suffix, random).entries();
const upcoming = planDisruptions();
const disruptions = { workerKills: 0, serverKills: 0, pauses: 0, deploys: 0 };
const procedurePlans = planProcedures(Math.max(AIMS.length, Math.round(tickets / 10)), suffix, random);
const procedures = [];
const stepKills = Object.fromEntries(AIMS.map((aim) => [aim, 0]));
const lateKills = [];

async function wreak() {
  for (; upcoming.length > 0 && !isOver(); upcoming.shift()) {
    const [{ what, after }] = upcoming;
    while (started < after && !isOver()) await sleep(50);
    await DISRUPT[what]();
    disruptions[what]++;
    console.error(`${started} of ${tickets} tickets started;`, JSON.stringify(disruptions));
  }
}

async function work() {
  const onAnswer = (ticket) => answeredTickets.add(ticket);
  for (const [index, plan] of plans) {
    // Tickets do not outrun the disruptions, or the last of those would hit nothing.
    while (index > upcoming[0]?.after + IN_FLIGHT && !isOver()) await sleep(50);
    started++;
    const kept = await seeTicketThrough({ client, inbox, bank, isOver, onAnswer, untilAwake: () => awake }, plan);
    diaries.push(...kept);
    if (kept.at(-1).record) lastEndAt = Date.now();
  }
}

/** Procedures run among the tickets, and so meet their disruptions too. */
async function carryOut(plan, index) {
  while (started < (0.8 * tickets * index) / procedurePlans.length && !isOver()) await sleep(200);
  const diary = await seeProcedureThrough({ client, inbox, bank, isOver, untilAwake: () => awake }, plan);
  procedures.push(diary);
  if (diary.record) lastEndAt = Date.now();
}

try {
  await Promise.all([wreak(), ...Array.from({ length: IN_FLIGHT }, work), ...procedurePlans.map(carryOut)]);
} finally {
  await Promise.allSettled([...lateKills, ...replacements]);
  await Promise.all(workers.map((worker) => worker.kill()));
  await Promise.all([client.close(), bank.stop(), server?.stop()]);
  await rm(directory, { recursive: true });
}

const faults = { ...judgeSoak(diaries, bank.payments), ...judgeProcedures(procedures, bank.steps) };
const count = (test) => diaries.filter(({ record }) => record && test(record)).length;
const hadProblem = (wanted) =>
  count(({ rounds }) => rounds.some(({ problems }) => problems.some(({ code }) => code === wanted)));
const completed = count(({ status }) => status === 'completed');
const result = { runs: diaries.length, completed, procedures: procedures.length, ...disruptions, stepKills, ...faults };
console.error('What the runs met:', {
  rejected: count(({ status }) => status === 'rejected'),
  restarted: diaries.length - tickets,
  lapsed: count(({ rounds }) => rounds.some(({ origin }) => origin === 'recheck')),
  stoppedByBalance: hadProblem('too_much'),
  stoppedByCap: hadProblem('over_limit'),
  outcomesSettled: count(({ action }) => action?.settledBy),
  lateResults: count(({ action }) => action?.late),
  paymentsSentAgainWithTheirKey: bank.calls.length - bank.payments.length,
  actionsOfProcedures: bank.steps.filter(({ undo }) => !undo).length,
  undosOfProcedures: bank.steps.filter(({ undo }) => undo).length,
});
console.log(flags.json ? JSON.stringify(result) : result);
// A soak in which little was paid has shown nothing.
process.exitCode = Object.values(faults).some(Boolean) || completed <= tickets / 3 ? 1 : 0;
