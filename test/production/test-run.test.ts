import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Context } from '@temporalio/activity';
import { job, source, task } from 'countersign';
import { script, silence, testRun } from 'countersign/testing';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { freePort } from '../../worker/ports.js';
import { memoryIdOf } from '../../workflows/core/protocol/names.js';

const input = z.object({ volume: z.string() });
const Plan = z.object({ gigabytes: z.int() });

function cleanup(more = {}) {
  const real = { act: vi.fn(() => 'deleted'), notify: vi.fn() };
  const disk = source({ name: 'read_disk', input, output: Plan, read: () => ({ gigabytes: 40 }) });
  const draft = task({
    name: 'write_draft',
    input,
    needs: { disk },
    output: Plan,
    backoff: '10 minutes',
    agents: { model: (_input, { disk }) => disk, rules: (_input, { disk }) => disk },
  });
  const definition = job({
    name: 'cleanup',
    input,
    steps: { disk, draft },
    review: { checks: { too_much: ({ disk, draft }) => draft.gigabytes > disk.gigabytes } },
    confirm: {
      ask: ({ draft }) => `Delete ${draft.gigabytes} GB?`,
      approvers: ['owner@example.com', 'group:storage'],
      quorum: 2,
      deadline: '60 hours',
    },
    notify: [real.notify],
    action: { run: real.act },
    ...more,
  });
  return { ...real, run: (options) => testRun(definition, { input: { volume: 'v1' }, ...options }) };
}

test('by default nothing real is acted on or told, and plain answers come from approvers who may vote', async () => {
  const { run, act, notify } = cleanup();
  const record = await run({ requester: 'owner@example.com', answers: [silence, 'abc', 'yes', 'yes'] });
  expect(record.status).toBe('completed');
  expect(record.requests[0].attempts.map(({ reason }) => reason)).toEqual(['silence', 'unrecognised', 'answered']);
  expect(record.action.approvedBy).toEqual(['approver-1@example.com', 'approver-2@example.com']);
  expect(act).not.toHaveBeenCalled();
  expect(notify).not.toHaveBeenCalled();
});

test('an approval counts after a refused edit, however far the clock has jumped', async () => {
  const answers = [silence, { answer: 'edit', draft: { gigabytes: 'many' } }, 'yes', 'yes'];
  const record = await cleanup().run({ agents: { read_disk: () => ({ gigabytes: 7 }) }, answers });
  expect(record.answers.map(({ verdict }) => verdict.reason)).toEqual(['invalid_edit', undefined, undefined]);
});

test('a scripted source feeds the real agents, and an edit reaches the real action', async () => {
  const { run, act, notify } = cleanup();
  const record = await run({
    agents: { read_disk: () => ({ gigabytes: 7 }) },
    answers: [{ answer: 'yes', by: 'passer-by' }, { answer: 'edit', draft: { gigabytes: 5 } }, 'yes', 'yes'],
    action: 'real',
    notify: 'real',
  });
  expect(record.answers[0].verdict).toMatchObject({ reason: 'not_an_approver' });
  expect(record.rounds.map(({ draft }) => draft.gigabytes)).toEqual([7, 5]);
  expect(act).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ draft: { gigabytes: 5 } }));
  expect(notify).toHaveBeenCalled();
});

test('the waits between attempts are skipped, and the request after them is still fresh', async () => {
  const flaky = script(new Error('503'), new Error('503'), { gigabytes: 1 });
  const record = await cleanup().run({
    agents: { write_draft: flaky, read_disk: script(new Error('busy'), { gigabytes: 2 }) },
  });
  const [reading, drafting] = record.rounds[0].tasks.map(({ attempts }) => attempts.map(({ result }) => result));
  expect(reading).toEqual(['error', 'success']);
  expect(drafting).toEqual(['error', 'error', 'success']);
  expect(Date.parse(record.requests[0].openedAt) - Date.parse(record.startedAt)).toBeGreaterThan(600_000);
  expect(record).toMatchObject({ status: 'waiting', requests: [{ attempts: [{ attempt: 1 }] }] });
});

test('silence runs into the deadline, and answers that are left over are not sent', async () => {
  const record = await cleanup().run({ answers: [silence, silence, silence, 'yes'] });
  expect(record).toMatchObject({ status: 'timeout', answers: [] });
});

test('an action that throws leaves an outcome for a person to settle', async () => {
  const action = () => Promise.reject(new Error('The line went dead.'));
  const record = await cleanup().run({ action, answers: ['yes', 'yes', 'not_done'] });
  expect(record).toMatchObject({ status: 'action_failed', requests: [{}, { kind: 'outcome' }] });
});

test('runs share a server, and meet no lock, total or lesson of those before them', async () => {
  const { run } = cleanup({ limits: { yearly: { max: 1, per: '365 days' } } });
  const places = [];
  async function action() {
    const { client, info } = Context.current();
    const ownMemory = await client.workflow
      .getHandle(memoryIdOf(info.taskQueue))
      .describe()
      .catch(() => {});
    // The test server lists the workflows of all its namespaces.
    const { executions } = await client.workflowService.listClosedWorkflowExecutions({ namespace: info.namespace });
    const earlier = executions.filter(({ execution }) => places.some(({ runId }) => runId === execution.runId));
    places.push({ runId: info.workflowExecution.runId, earlier: earlier.length, memorySince: ownMemory?.startTime });
    throw new Error('Reset.');
  }
  for (const turn of [0, 1, 2]) {
    // An unknown outcome keeps its lock and counts towards the limit.
    const { status, startedAt } = await run({ action, answers: [silence, 'yes', 'yes'] });
    expect([status, places[turn].earlier]).toEqual(['action_unknown', turn]);
    expect(places[turn].memorySince < new Date(startedAt)).toBe(false);
  }
});

test('runs at the same time have a clock each', async () => {
  const { run } = cleanup();
  const records = await Promise.all([run({ answers: [silence, silence, silence] }), run({ answers: ['yes', 'yes'] })]);
  expect(records.map(({ status }) => status)).toEqual(['timeout', 'completed']);
  expect(records[1].requests[0].attempts).toHaveLength(1);
});

test('a script that has called testRun ends by itself, and its server with it', async () => {
  const program = `
    import { subscribe } from 'node:diagnostics_channel';
    import { job, task } from 'countersign';
    import { testRun } from 'countersign/testing';
    import { z } from 'zod';
    const children = [];
    subscribe('child_process', ({ process }) => children.push(process));
    const input = z.object({});
    const draft = task({ name: 'write_draft', input, output: input, agents: { copy: () => ({}) } });
    const review = { checks: { never: () => false } };
    const nothing = job({ name: 'nothing', input, steps: { draft }, review, confirm: { ask: () => 'Sure?' }, action: { run() {} } });
    const { status } = await testRun(nothing, { input: {} });
    process.on('exit', () => {
      const server = children.find(({ spawnfile }) => spawnfile.includes('temporal-test-server'));
      console.log(JSON.stringify({ status, waitedForItsEnd: server.killed, port: Number(server.spawnargs[1]) }));
    });`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', program]);
  const { port, ...rest } = JSON.parse(stdout);
  expect(rest).toEqual({ status: 'waiting', waitedForItsEnd: false });
  await vi.waitFor(() => freePort(port, 'the test'), { timeout: 30_000 });
});

test.each([
  [{ agents: { write_drafts: () => {} } }, 'write_drafts'],
  [{ agents: { write_draft: { modle: () => {} } } }, 'modle'],
  [{ agents: { write_draft: { model: { gigabytes: 1 } } } }, 'agents.write_draft.model'],
  [{ action: 'live' }, 'action must be "real" or a function'],
  [{ answers: 'yes' }, 'answers must be a list'],
  [{ answers: [{ by: 'owner@example.com' }] }, 'malformed'],
  [{ input: { volume: 7 } }, 'volume'],
])('the mistake %j is named', async (options, text) => {
  await expect(cleanup().run(options)).rejects.toThrow(text);
});
