/**
 * Saves the history of a run in each state where a deploy can find it: `npx jiti test/replay/record.ts LABEL [NAME...]`.
 * Run it with a new label before a release that changes a workflow. A released version's histories are never rewritten.
 */

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { NativeConnection, Worker } from '@temporalio/worker';
import { connect } from 'countersign/client';
import { installRuntime, startServer, startWorker } from 'countersign/worker';
import { KEEPER_IDS } from '../../workflows/core/protocol/keeper.js';
import { WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { newWorld, REQUEST, refundJob } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { ACTING_PATHS } from './acting-paths.js';
import { PATHS } from './paths.js';
import { STATES } from './states.js';

const [label, ...chosen] = process.argv.slice(2);
if (!label) throw new Error("Give a label, such as the release's version.");
installRuntime({ level: 'error' });
const directory = mkdtempSync(join(tmpdir(), 'countersign-histories-'));
const server = await startServer({ directory, port: 0, uiPort: false });
const { address } = server;
const client = await connect({ address });

/** Neither the machine's name nor its paths are of use to a replay. */
function withoutMachine(key, value) {
  if (/identity|^stickyTaskQueue$|^stackTrace$/i.test(key)) return undefined;
  return value?.kind === 'TASK_QUEUE_KIND_STICKY' ? { name: 'sticky' } : value;
}

async function saveHistory(name, workflowId) {
  const history = await client.temporal.workflow.getHandle(workflowId).fetchHistory();
  const text = JSON.stringify(JSON.parse(historyToJSON(history)), withoutMachine);
  writeFileSync(new URL(`histories/${label}-${name}.json`, import.meta.url), `${text}\n`, { flag: 'wx' });
  return history;
}

async function recordJob(name, path) {
  const world = newWorld();
  const { input, options, define = refundJob, publicKeys, play, ends = 'completed' } = path(world);
  const refund = define(name, world, options);
  const serve = () => startWorker({ jobs: [refund], address, publicKeys });
  const start = async (more) =>
    runOn(client, (await client.start(refund, { ...REQUEST, ...more }, { requester: 'agent' })).runId);
  let worker = await serve();
  const run = await start(input);
  const save = (part = '', workflowId = run.runId) => saveHistory(name + part, workflowId);
  const stopWorker = () => worker.stop();
  const startAgain = async () => {
    worker = await serve();
  };
  await play?.({ run, world, client, start, save, stopWorker, startWorker: startAgain });
  assert.equal((await run.ended()).status, ends, name);
  const { events } = await save('-finished');
  const children = events.flatMap((event) => event.startChildWorkflowExecutionInitiatedEventAttributes ?? []);
  const kinds = new Map(children.slice(1).map(({ workflowId }) => [workflowId.split(':')[0], workflowId]));
  for (const [kind, workflowId] of kinds) await save(`-${kind}`, workflowId);
  await worker.stop();
}

const pathThrough = (state) => (world) => {
  const { reach, finish, ...staged } = state(world);
  async function play({ run, save }) {
    await reach(run);
    await save();
    await save('-review', `review-1:${run.runId}`);
    await finish(run);
  }
  return { ...staged, play };
};

/** @param answers For each request in turn, who answers it and how. */
async function recordOwn(name, workflowType, isReached, answers) {
  const connection = await NativeConnection.connect({ address });
  const workflowsPath = fileURLToPath(new URL('workflows.ts', import.meta.url));
  const worker = await Worker.create({ connection, taskQueue: name, workflowsPath, activities: { tell() {} } });
  await worker.runUntil(async () => {
    const handle = await client.temporal.workflow.start(workflowType, { workflowId: name, taskQueue: name });
    let open = [];
    while (!isReached(open)) open = await handle.query('countersign.open');
    await saveHistory(name, name);
    for (const [index, { id }] of open.entries())
      await handle.signal('countersign.answer', { requestId: id, ...answers[index] });
    await handle.result();
    await saveHistory(`${name}-finished`, name);
  });
  await connection.close();
}

const recorders = {
  ...Object.fromEntries(
    Object.entries(STATES).map(([name, state]) => [name, () => recordJob(name, pathThrough(state))]),
  ),
  ...Object.fromEntries(
    Object.entries({ ...PATHS, ...ACTING_PATHS }).map(([name, path]) => [name, () => recordJob(name, path)]),
  ),
  'own-confirm': (name) =>
    recordOwn(name, 'confirmAlone', ([request]) => request?.attempts.length > 1, [{ answer: 'yes', by: 'lead' }]),
  'own-two-confirms': (name) =>
    recordOwn(name, 'confirmTwice', (open) => open.length === 2, [
      { answer: 'yes', by: 'ann' },
      { answer: 'no', by: 'bo' },
    ]),
  /** Last, so that they hold the calls of all the runs above. */
  async keeper(name) {
    for await (const { workflowId } of client.temporal.workflow.list({ query: `WorkflowType = '${WORKFLOWS.keeper}'` }))
      await saveHistory(`${name}-${KEEPER_IDS.indexOf(workflowId)}`, workflowId);
  },
};

try {
  for (const name of chosen.length > 0 ? chosen : Object.keys(recorders)) await recorders[name](name);
} finally {
  await client.close();
  await server.stop();
  rmSync(directory, { recursive: true });
}
