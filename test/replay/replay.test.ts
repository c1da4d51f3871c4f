import { readdirSync, readFileSync } from 'node:fs';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { stockWorkflows } from '../../worker/serving/bundle.js';
import { paid } from '../support/refunds.js';
import { served } from '../support/served.js';
import { STATES } from './states.js';

const folder = new URL('histories/', import.meta.url);
const saved = readdirSync(folder).map((file) => {
  const history = JSON.parse(readFileSync(new URL(file, folder), 'utf8'));
  const { workflowId = file } = history.events[0].workflowExecutionStartedEventAttributes;
  return { file, workflowId, history };
});

async function replayErrors(histories) {
  const errors = [];
  for await (const { error } of Worker.runReplayHistories(stockWorkflows(), histories)) errors.push(error?.name);
  return errors;
}

test("every saved history replays on today's workflows", async () => {
  const errors = await replayErrors(saved);
  expect(saved.map(({ file }, index) => [file, errors[index]])).toEqual(saved.map(({ file }) => [file, undefined]));
  for (const state of [...Object.keys(STATES), 'memory'])
    expect(saved.map(({ file }) => file).join()).toContain(`${state}.json`);
});

test('a history that the workflows would not have written does not replay', async () => {
  const { history, workflowId } = saved.find(({ file }) => file.endsWith('waiting.json'));
  const altered = JSON.parse(JSON.stringify(history).replace('"countersignNotify"', '"countersignAct"'));
  expect(await replayErrors([{ workflowId, history: altered }])).toEqual(['DeterminismViolationError']);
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
