import { msToTs } from '@temporalio/common';
import { expect, test } from 'vitest';
import { SIGNALS } from '../../workflows/core/protocol/names.js';
import { served } from '../support/served.js';
import { uniqueName } from '../support/server.js';

/** Takes a run's tasks and queries as a worker does, and then is lost with them. */
function lostWorker(temporal, normalName) {
  const {
    workflowService,
    options: { namespace },
  } = temporal;
  const own = { name: uniqueName('lost'), kind: 2, normalName };
  const take = (taskQueue) =>
    temporal.withDeadline(Date.now() + 60_000, () => workflowService.pollWorkflowTaskQueue({ namespace, taskQueue }));
  return {
    async adoptRun() {
      const { taskToken } = await take({ name: normalName });
      const stickyAttributes = { workerTaskQueue: own, scheduleToStartTimeout: msToTs('4 seconds') };
      await workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, stickyAttributes });
    },
    take: () => take(own),
    giveUp: ({ taskToken }) => workflowService.respondWorkflowTaskFailed({ namespace, taskToken }),
  };
}

test('a query that is overtaken by an answer does not change what the run makes of that answer', async () => {
  const { start, client, stopWorker, startWorker } = await served({ notify: [] });
  const run = await start();
  const { id: requestId } = await run.asked();
  const comment = (note) => run.handle.signal(SIGNALS.answer, { requestId, answer: 'comment', by: 'lead', note });
  await stopWorker();
  const lost = lostWorker(client.temporal, (await run.handle.describe()).taskQueue);
  const queries = lost.take();
  await run.handle.signal('ignored');
  await lost.adoptRun();

  // Temporal hands the query to the next worker, with a history that now ends in a task that will never complete.
  const asked = run.handle.query('countersign.record').catch(() => {});
  await queries;
  const [task] = await Promise.all([lost.take(), comment('First')]);
  await startWorker();
  await asked;
  await comment('Second');
  await lost.giveUp(task);

  const live = await run.until(({ answers }) => answers.length === 2);
  await startWorker();
  expect((await run.get()).answers).toEqual(live.answers);
});
