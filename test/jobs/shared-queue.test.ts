import { TestWorkflowEnvironment } from '@temporalio/testing';
import { guard } from 'countersign';
import { connect } from 'countersign/client';
import { testRun } from 'countersign/testing';
import { installRuntime, startWorker } from 'countersign/worker';
import { expect, onTestFinished, test } from 'vitest';
import { pollersOf } from '../../client/temporal/pollers.js';
import { overTemporal } from '../../client/tools/over-temporal.js';
import { examine } from '../../worker/cli/set-up/doctor.js';
import { resolveTemporal } from '../../worker/dev-server/resolve-temporal.js';
import { memoryIdOf, taskQueueOf } from '../../workflows/core/protocol/names.js';
import { gate, Input, newWorld, paid, REQUEST, refundJob } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { placeApart } from '../support/server.js';

installRuntime({ level: 'silent' });

const PATIENTLY = { timeout: 90_000, interval: 100 };
const queue = 'shop';
const SHARED = taskQueueOf('', queue);
const ACTIVITY_QUEUE = 2;

/** The shared server switches a queue to fairness some time after its first task, and nothing says when. */
async function fairFromTheStart() {
  const settings = ['enableFairness=true', 'numTaskqueueReadPartitions=1', 'numTaskqueueWritePartitions=1'];
  const server = await TestWorkflowEnvironment.createLocal({
    server: {
      executable: { type: 'existing-path', path: await resolveTemporal() },
      extraArgs: settings.map((setting) => `--dynamic-config-value=matching.${setting}`),
      log: { format: 'text', level: 'never' },
      startupTimeout: '1 minute',
    },
  });
  onTestFinished(() => server.teardown());
  return { address: server.address, namespace: 'default' };
}

/** A namespace, and a client that has no worker of its own. */
async function apart(findPlace = placeApart) {
  const place = await findPlace();
  const client = await connect(place);
  onTestFinished(() => client.close());
  const { workflow, workflowService } = client.temporal;
  const memoryOf = (job) => workflow.getHandle(memoryIdOf(taskQueueOf(job)));
  return {
    client,
    async deploy(jobs, options = {}) {
      const { stop } = await startWorker({ jobs, ...place, ...options });
      onTestFinished(stop);
      return stop;
    },
    start: async (job, input = {}) => runOn(client, (await client.start(job, { ...REQUEST, ...input })).runId),
    doctor: async (...jobs) => (await examine(place, jobs)).filter(({ check }) => check === 'workers'),
    queueOfMemory: async (job) => (await memoryOf(job).describe()).taskQueue,
    /** A worker that starts looks in the index, which is a moment behind. */
    indexed: (query) => expect.poll(async () => (await workflow.count(query)).count, PATIENTLY).toBe(1),
    async backlog() {
      const request = { taskQueue: { name: SHARED }, taskQueueType: ACTIVITY_QUEUE, reportStats: true };
      const { stats } = await workflowService.describeTaskQueue({ namespace: place.namespace, ...request });
      return Number(stats.approximateBacklogCount);
    },
  };
}

const failuresOf = async ({ handle }) =>
  (await handle.fetchHistory()).events.flatMap(
    (event) =>
      (event.workflowTaskFailedEventAttributes ?? event.activityTaskFailedEventAttributes)?.failure?.message ?? [],
  );

const autoGuard = (name, run, on = queue) =>
  guard({
    name,
    queue: on,
    input: Input,
    confirm: { ask: () => 'Go?', approvers: ['lead'], policy: () => 'auto' },
    action: { run },
  });

test('jobs on one queue start by handle, by name and as tools, and each keeps its own memory', async () => {
  const { client, deploy, start, doctor } = await apart();
  const [one, two] = [newWorld(), newWorld()];
  const agents = { plain: ({ amount }) => ({ amount }), spare: ({ amount }) => ({ amount }) };
  const jobs = [refundJob('one', one, { queue }), refundJob('two', two, { queue, draft: { agents } })];
  await deploy([...jobs, autoGuard('tool', () => 'used')]);
  await expect.poll(() => pollersOf(client.temporal, SHARED), PATIENTLY).toHaveLength(1);

  for (const run of [await start(jobs[0]), await start('two', { amount: 7 })]) {
    await run.approve();
    expect([(await run.ended()).status, (await run.handle.describe()).taskQueue]).toEqual(['completed', SHARED]);
  }
  expect([paid(one), paid(two), await pollersOf(client.temporal, taskQueueOf('one'))]).toEqual([[100], [7], []]);
  const tools = overTemporal(client, { agent: 'bot', tools: ['tool'] });
  expect(await tools.list()).toMatchObject([{ name: 'tool', isGuard: true }]);
  expect(await tools.call({ tool: 'tool', arguments: REQUEST }, { waitMs: 90_000 })).toMatchObject({ result: 'used' });
  await expect(start('three')).rejects.toThrow('No worker serves the job "three"');

  const drafters = async () =>
    (await client.stats()).map(({ job, tasks }) => [
      job,
      tasks.find(({ task }) => task === 'write_draft')?.agents.length,
    ]);
  await expect.poll(async () => Object.fromEntries(await drafters()), PATIENTLY).toMatchObject({ one: 1, two: 2 });
  expect(await client.steer({ job: 'two', agent: 'spare', change: 'pin' })).toMatchObject({ tasks: ['write_draft'] });
  await expect
    .poll(() => doctor('one', 'three'), PATIENTLY)
    .toMatchObject([
      { status: 'ok', message: `A worker serves ${SHARED}.` },
      { status: 'fail', message: expect.stringContaining('countersign/three') },
    ]);
});

test.each([
  ['onto', undefined, queue],
  ['off', queue, undefined],
])('a job that moves %s a shared queue finishes its waiting run, and takes its memory along', async (_, from, to) => {
  const { client, deploy, start, indexed, queueOfMemory } = await apart();
  const world = newWorld();
  const before = refundJob('refund', world, { queue: from });
  const stop = await deploy([before]);
  const waiting = await start(before);
  await waiting.asked();
  await stop();
  await indexed(`WorkflowType = 'countersignMemory'`);
  await indexed(`CountersignState = 'confirmation'`);

  await deploy([refundJob('refund', world, { queue: to })]);
  await expect.poll(() => queueOfMemory('refund'), PATIENTLY).toBe(taskQueueOf('refund', to));
  const [{ tasks }] = await client.stats('refund');
  expect(tasks.map(({ task }) => task)).toEqual(['read_order', 'write_draft']);
  const next = await start('refund', { orderId: 'O-2', amount: 7 });
  expect((await next.handle.describe()).taskQueue).toBe(taskQueueOf('refund', to));
  for (const run of [waiting, next]) {
    await run.approve();
    await run.ended();
  }
  expect(paid(world)).toEqual([100, 7]);
});

test('a start by name finds a job whose former queue Temporal still lists as served', async () => {
  const { client, deploy, start } = await apart();
  const { temporal } = client;
  const poll = {
    namespace: temporal.options.namespace,
    taskQueue: { name: taskQueueOf('refund') },
    identity: 'killed',
  };
  const killed = new AbortController();
  const polling = temporal.withAbortSignal(killed.signal, () =>
    temporal.withDeadline(Date.now() + PATIENTLY.timeout, () => temporal.workflowService.pollWorkflowTaskQueue(poll)),
  );
  await expect.poll(() => pollersOf(temporal, taskQueueOf('refund')), PATIENTLY).toEqual(['killed']);
  killed.abort();
  await expect(polling).rejects.toThrow();
  await deploy([refundJob('refund', newWorld(), { queue })]);
  await expect.poll(() => pollersOf(client.temporal, SHARED), PATIENTLY).toHaveLength(1);
  expect((await (await start('refund')).handle.describe()).taskQueue).toBe(SHARED);
});

test('a run that was terminated in mid-action is settled after its job has left the queue', async () => {
  const { client, deploy, start, indexed } = await apart();
  const [started, paying] = [gate(), gate()];
  function pay() {
    started.open();
    return paying.opened.then(() => Promise.reject(new Error('Reset.')));
  }
  const define = (queue) => refundJob('refund', newWorld(), { queue, action: { run: pay, idempotent: false } });
  const stop = await deploy([define(queue)]);
  const run = await start(define(queue));
  await run.approve();
  await started.opened;
  await run.handle.terminate();
  paying.open();
  await stop();
  await indexed(`ExecutionStatus = 'Terminated' AND CountersignState = 'acting'`);
  const { items } = await client.pending();

  await deploy([define('other')]);
  await expect.poll(() => run.answer(items[0], 'done'), PATIENTLY).toMatchObject({ status: 'counted' });
  expect(await run.ended()).toMatchObject({ status: 'completed', action: { settledBy: 'lead' } });
});

test("a call by name that goes to the queue which its guard has just left does not wait for the worker's regular look", async () => {
  const { client, deploy } = await apart();
  const tools = overTemporal(client, { agent: 'bot', tools: ['moved'] });
  const stop = await deploy([autoGuard('moved', () => 'before')]);
  await expect.poll(() => tools.list(), PATIENTLY).toHaveLength(1);
  await stop();
  const other = refundJob('other', newWorld(), { queue: 'other' });
  await deploy([autoGuard('moved', () => 'after', 'other'), other]);
  // By the time that a run has asked, the worker has had its first look.
  await runOn(client, (await client.start(other, REQUEST)).runId).approve();
  const report = await tools.call({ tool: 'moved', arguments: REQUEST }, { waitMs: 20_000 });
  expect(report).toMatchObject({ status: 'done', result: 'after' });
});

test('a deployment with other jobs is refused the queue, and the doctor names a job that only some workers have', async () => {
  const { client, deploy, doctor } = await apart();
  const [ours, theirs] = ['ours', 'theirs'].map((name) => refundJob(name, newWorld(), { queue }));
  await deploy([ours]);
  await expect.poll(() => pollersOf(client.temporal, SHARED), PATIENTLY).toHaveLength(1);
  await expect(deploy([theirs])).rejects.toThrow(
    `Workers with other jobs, such as "ours", serve the queue "${SHARED}"`,
  );
  await deploy([ours, theirs]);
  const message = expect.stringContaining(`Only some workers of ${SHARED} have theirs,`);
  await expect.poll(doctor, PATIENTLY).toMatchObject([{ status: 'warn', message }]);
});

test('a run waits while the workers of its queue lack its job, and goes on with one that has it', async () => {
  const { deploy, start, doctor } = await apart();
  const world = newWorld();
  const [kept, added] = ['kept', 'added'].map((name) => refundJob(name, world, { queue }));
  const stop = await deploy([kept]);
  const run = await start(added);
  await expect.poll(() => failuresOf(run), PATIENTLY).toEqual([expect.stringContaining('has no job "added"')]);
  const message = expect.stringContaining(`Runs of added are open on ${SHARED}, but no worker has their job.`);
  await expect.poll(doctor, PATIENTLY).toMatchObject([{ status: 'fail', message }]);
  await stop();
  await deploy([kept, added]);
  await expect.poll(() => world.notices, PATIENTLY).toHaveLength(1);
  expect(await doctor()).not.toMatchObject([{ status: 'fail' }]);
  await run.approve();
  expect([(await run.ended()).status, paid(world)]).toEqual(['completed', [100]]);
});

test('an action that reaches a worker without its job is done once by another', async () => {
  const { deploy, start, backlog } = await apart();
  const [busy, free] = [gate(), gate()];
  const done = [];
  const kept = autoGuard('kept', () => {
    busy.open();
    return free.opened;
  });
  const added = autoGuard('added', () => done.push('added'));
  await deploy([kept, added], { slots: 1 });
  onTestFinished(() => free.open());
  await start(kept);
  await busy.opened;
  const run = await start(added);
  await expect.poll(backlog, PATIENTLY).toBe(1);
  const stop = await deploy([kept]);
  await expect.poll(() => failuresOf(run), PATIENTLY).toContainEqual(expect.stringContaining('has no job "added"'));
  await stop();
  free.open();
  await expect.poll(() => done, PATIENTLY).toEqual(['added']);
  expect([(await run.ended()).status, done]).toEqual(['completed', ['added']]);
});

test.each([
  ['on its queue', queue, fairFromTheStart],
  ['in its worker', undefined, placeApart],
])("a backlog of one job's actions does not hold up the draft of another %s", async (_, otherQueue, findPlace) => {
  const QUEUED = 6;
  const { deploy, start, backlog } = await apart(findPlace);
  const [busy, free] = [gate(), gate()];
  const done = [];
  const flood = autoGuard('flood', async ({ draft }) => {
    if (draft.orderId === 'blocker') await Promise.all([busy.open(), free.opened]);
    done.push('flood');
  });
  const read = () => done.push('other') && { paid: 1000, shipped: false };
  const other = refundJob('other', newWorld(), { queue: otherQueue, order: { read } });
  await deploy([flood, other], { slots: 1 });
  onTestFinished(() => free.open());
  await start(flood, { orderId: 'blocker' });
  await busy.opened;
  for (let index = 0; index < QUEUED; index++) await start(flood, { orderId: `queued-${index}` });
  await expect.poll(backlog, PATIENTLY).toBe(QUEUED);
  await start(other);
  await expect.poll(async () => done.length + (await backlog()), PATIENTLY).toBe(QUEUED + 1);

  free.open();
  await expect.poll(() => done.length, PATIENTLY).toBe(QUEUED + 2);
  expect(done.indexOf('other')).toBeLessThan(QUEUED);
});

test('testRun runs a job that names a queue', async () => {
  const { status } = await testRun(refundJob('refund', newWorld(), { queue }), { input: REQUEST, answers: ['yes'] });
  expect(status).toBe('completed');
});

test('a queue is named as a job is', () => {
  expect(() => refundJob('refund', newWorld(), { queue: 'our shop' })).toThrow(/queue must be up to 64 letters/);
});
