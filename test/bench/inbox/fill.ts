/** A list reads only search attributes and memos. So a few runs are real, and the rest are copies that no worker runs. */

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { defaultPayloadConverter } from '@temporalio/common';
import { guard } from 'countersign';
import { startWorker } from 'countersign/worker';
import { z } from 'zod';
import { runOn } from '../../support/run-on.js';

export const PAGE = 25;
/** In Temporal's API: `COMMAND_TYPE_COMPLETE_WORKFLOW_EXECUTION`. */
const COMPLETE = 4;

const refund = guard({
  name: 'refund',
  input: z.object({ key: z.string(), group: z.string() }),
  key: ({ key }) => key,
  checks: { no_group: ({ draft }) => draft.group === '' },
  confirm: {
    ask: () => 'Refund 120?',
    approvers: ['group:finance'],
    policy: ({ draft }) => ({ approvers: [`group:${draft.group}`] }),
  },
  action: { run: () => {} },
});

export async function until(holds) {
  for (const deadline = Date.now() + 300_000; !(await holds()); await sleep(200)) {
    if (Date.now() > deadline) throw new Error('The runs did not appear in the list.');
  }
}

async function realRun(client, key, group, answer = undefined, by = undefined) {
  const run = runOn(client, (await client.start(refund, { key, group })).runId);
  const request = await run.asked();
  const record = answer && (await run.answer(request, answer, by, { groups: [group] }).then(run.ended));
  return { record, ...(await run.handle.describe()).raw.workflowExecutionInfo };
}

async function copy({ workflowService, options: { namespace } }, { record, type, memo, searchAttributes }, runId) {
  const own = Object.entries(searchAttributes.indexedFields).filter(([name]) => name.startsWith('Countersign'));
  const taskQueue = { name: record ? 'finished' : 'nobody' };
  await workflowService.startWorkflowExecution({
    ...{ namespace, workflowId: runId, requestId: randomUUID(), workflowType: type, taskQueue },
    ...{ memo, searchAttributes: { indexedFields: Object.fromEntries(own) } },
    ...(!record && { workflowStartDelay: { seconds: 86_400 } }),
  });
  if (!record) return;
  // It may be another copy's task, and all copies of a finished run are alike.
  const { taskToken, workflowExecution } = await workflowService.pollWorkflowTaskQueue({ namespace, taskQueue });
  const result = { payloads: [defaultPayloadConverter.toPayload({ ...record, runId: workflowExecution.workflowId })] };
  const commands = [{ commandType: COMPLETE, completeWorkflowExecutionCommandAttributes: { result } }];
  await workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, commands });
}

/**
 * Leaves `total` runs waiting and as many finished. What the benchmark looks for is the oldest, which is the worst case:
 * the keys `oldest-waiting` and `oldest-decided`, the legal group's page, and the only rejection.
 */
export async function fill(address, total) {
  const worker = await startWorker({ jobs: [refund], address });
  const { client } = worker;
  const rare = await realRun(client, 'oldest-waiting', 'legal');
  await realRun(client, 'oldest-decided', 'finance', 'reject', 'strict');
  const busy = await realRun(client, 'waiting', 'finance');
  const done = await realRun(client, 'done', 'finance', 'approve', 'lead');
  let made = 2;
  async function copyOn() {
    for (let index = made++; index < total; index = made++) {
      await copy(client.temporal, index <= PAGE ? rare : busy, `refund/w-${index}`);
      await copy(client.temporal, done, `refund/d-${index}`);
    }
  }
  await Promise.all(Array.from({ length: 16 }, copyOn));
  for (const query of [
    "CountersignState = 'confirmation'",
    "CountersignJob = 'refund' AND ExecutionStatus = 'Completed'",
  ]) {
    await until(async () => (await client.temporal.workflow.count(query)).count === total);
  }
  await worker.stop();
}
