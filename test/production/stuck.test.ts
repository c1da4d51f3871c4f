import { expect, test, vi } from 'vitest';
import { connect } from '../../client/index.js';
import { examine } from '../../worker/cli/set-up/doctor.js';
import { taskQueueOf, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { countersign } from '../cli/command.js';
import { newNamespace, temporalAddress } from '../support/server.js';
import { PATIENTLY } from './support.js';

const START_CHILD = 11;

test('a run and a review whose workflow tasks keep failing are named, with their causes', async ({
  onTestFinished,
}) => {
  const address = temporalAddress();
  const { temporal: admin, close } = await connect({ address });
  const namespace = await newNamespace(admin.connection);
  const service = admin.workflowService;
  onTestFinished(close);

  // The test takes the worker's part, and so decides how each workflow task ends.
  const queueOf = (job) => ({ name: taskQueueOf(job) });
  const nextTask = async (job) =>
    (
      await admin.withDeadline(Date.now() + 60_000, () =>
        service.pollWorkflowTaskQueue({ namespace, taskQueue: queueOf(job) }),
      )
    ).taskToken;
  async function keepFailing(job, message) {
    for (let attempt = 1; attempt <= 5; attempt++) {
      await service.respondWorkflowTaskFailed({ namespace, taskToken: await nextTask(job), failure: { message } });
    }
  }
  for (const job of ['broken', 'parent', 'healthy']) {
    const run = { workflowId: `${job}/1`, workflowType: { name: WORKFLOWS.job }, taskQueue: queueOf(job) };
    await service.startWorkflowExecution({ namespace, requestId: job, ...run });
  }
  const review = { workflowId: 'child', workflowType: { name: WORKFLOWS.review }, taskQueue: queueOf('review') };
  const commands = [{ commandType: START_CHILD, startChildWorkflowExecutionCommandAttributes: review }];
  await service.respondWorkflowTaskCompleted({ namespace, taskToken: await nextTask('parent'), commands });
  await Promise.all([keepFailing('broken', 'Bad id.'), keepFailing('review', 'Bad code.')]);

  await vi.waitFor(async () => {
    const { status, message } = (await examine({ address, namespace }, [])).at(-1);
    expect([status, ...message.split('\n').slice(0, -1).sort()]).toEqual([
      'fail',
      'broken/1 cannot go on. Its workflow task keeps failing: Bad id.',
      'parent/1 is held up by its review child. Its workflow task keeps failing: Bad code.',
    ]);
  }, PATIENTLY);
  const { stderr } = await countersign(['pending', '--job', 'broken', '--address', address, '--namespace', namespace]);
  expect(stderr).toContain('Runs that cannot go on: 1.');
});
