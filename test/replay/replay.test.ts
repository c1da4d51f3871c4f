import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, Worker } from '@temporalio/worker';
import { beforeAll, describe, expect, test } from 'vitest';
import { stockWorkflows } from '../../worker/serving/bundle.js';
import { paid } from '../support/refunds.js';
import { served } from '../support/served.js';
import { ACTING_PATHS } from './acting-paths.js';
import { PATHS } from './paths.js';
import { STATES } from './states.js';

const folder = new URL('histories/', import.meta.url);
const saved = readdirSync(folder).map((file) => {
  const history = JSON.parse(readFileSync(new URL(file, folder), 'utf8'));
  const { workflowId = file, workflowType } = history.events[0].workflowExecutionStartedEventAttributes;
  return { file, workflowId, history, isStock: workflowType.name.startsWith('countersign') };
});
const savedAs = (name) => saved.find(({ file }) => file === `0.1.0-${name}.json`);
const decode = ({ payloads: [{ data }] }) => JSON.parse(Buffer.from(data, 'base64').toString());

async function replayErrors(histories, options = stockWorkflows()) {
  const errors = [];
  for await (const { error } of Worker.runReplayHistories(options, histories)) errors.push(error?.name);
  return errors;
}

async function expectToReplay(histories, options) {
  const errors = await replayErrors(histories, options);
  expect(histories.map(({ file }, index) => [file, errors[index]]).filter(([, error]) => error)).toEqual([]);
  expect(errors).toHaveLength(histories.length);
}

test("every saved history replays on today's workflows", async () => {
  await expectToReplay(saved.filter(({ isStock }) => isStock));
  const files = saved.map(({ file }) => file).join();
  for (const state of [...Object.keys(STATES), 'memory']) expect(files).toContain(`${state}.json`);
  for (const path of Object.keys({ ...PATHS, ...ACTING_PATHS })) expect(files).toContain(`${path}-finished.json`);
  expect(files).toContain('-keeper-');
});

test('a history that the workflows would not have written does not replay', async () => {
  const { history, workflowId } = savedAs('waiting');
  const altered = JSON.parse(JSON.stringify(history).replace('"countersignNotify"', '"countersignAct"'));
  expect(await replayErrors([{ workflowId, history: altered }])).toEqual(['DeterminismViolationError']);
});

describe("a change to the rules does not rewrite a run's past", () => {
  const finished = saved.filter(({ file }) => file.endsWith('-finished.json'));
  const results = new Map();
  let workflowBundle;

  /** Replays the histories, and returns what each workflow came to, by its id. */
  async function resultsOf(histories) {
    const found = new Map();
    const ended = { callDuringReplay: true, fn: ({ workflowId }, text) => found.set(workflowId, JSON.parse(text)) };
    await expectToReplay(histories, { workflowBundle, sinks: { replay: { ended } } });
    return found;
  }

  /** Today's record may have more fields and another format, but no action that the stored one lacks. */
  function expectStoredResult({ history }, today) {
    const stored = decode(history.events.at(-1).workflowExecutionCompletedEventAttributes.result);
    delete stored.format;
    expect(today).toMatchObject(stored);
    expect(today.action?.outcome).toBe(stored.action?.outcome);
  }

  beforeAll(async () => {
    const workflowsPath = fileURLToPath(new URL('reporting-workflows.ts', import.meta.url));
    workflowBundle = await bundleWorkflowCode({ workflowsPath, workflowInterceptorModules: [workflowsPath] });
    // Every release records under the same workflow ids, so each is replayed apart.
    for (const release of new Set(finished.map(({ file }) => file.split('-')[0]))) {
      const histories = finished.filter(({ file }) => file.startsWith(`${release}-`));
      const found = await resultsOf(histories);
      for (const { file, workflowId } of histories) results.set(file, found.get(workflowId));
    }
  });

  test.for(finished)('$file comes to the result that it stores', (entry) => {
    expectStoredResult(entry, results.get(entry.file));
  });

  test("workflows of one's own replay while they wait", async () => {
    const waiting = saved.filter((entry) => !entry.isStock && !finished.includes(entry));
    expect(waiting).not.toEqual([]);
    await resultsOf(waiting);
  });

  test('a past that differs is noticed, although its commands are the same', async () => {
    const altered = structuredClone(savedAs('backdated-finished'));
    const { input } = altered.history.events
      .map((event) => event.workflowExecutionSignaledEventAttributes)
      .find(Boolean);
    input.payloads[0].data = btoa(JSON.stringify({ ...decode(input), sentAt: undefined }));
    const today = (await resultsOf([altered])).get(altered.workflowId);
    expect(today.status).toBe('completed');
    expect(() => expectStoredResult(altered, today)).toThrow('to match object');
  });
});

test.each(Object.keys(STATES))('a run that a new worker finds in the state %s finishes', async (name) => {
  let staged;
  const { start, world, startWorker } = await served((world) => {
    staged ??= STATES[name](world);
    return staged.options;
  });
  const run = await start(staged.input);
  await staged.reach(run);
  await startWorker();
  await staged.finish(run);
  expect([(await run.ended()).status, paid(world)]).toEqual(['completed', [100]]);
});
