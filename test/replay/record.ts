/**
 * Saves the history of a run in each state where a deploy can find it: `npx jiti test/replay/record.ts LABEL`.
 * Run it with a new label before a release that changes a workflow. A released version's histories are never rewritten.
 */

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { installRuntime, startServer, startWorker } from 'countersign/worker';
import { newWorld, refundJob } from '../support/refunds.js';
import { runOn } from '../support/run-on.js';
import { STATES } from './states.js';

const label = process.argv[2];
if (!label) throw new Error("Give a label, such as the release's version.");
installRuntime({ level: 'error' });
const directory = mkdtempSync(join(tmpdir(), 'countersign-histories-'));
const server = await startServer({ directory, port: 0, uiPort: false });

for (const [name, state] of Object.entries(STATES)) {
  const staged = state(newWorld());
  const refund = refundJob(name, staged.world, staged.options);
  const { client, stop } = await startWorker({ jobs: [refund], address: server.address });
  const save = async (part, workflowId) => {
    const history = historyToJSON(await client.temporal.workflow.getHandle(workflowId).fetchHistory());
    // Neither the machine's name nor its paths are of use to a replay.
    const tidy = JSON.stringify(JSON.parse(history), (key, value) =>
      /identity|^stickyTaskQueue$/i.test(key)
        ? undefined
        : value?.kind === 'TASK_QUEUE_KIND_STICKY'
          ? { name: 'sticky' }
          : value,
    );
    writeFileSync(new URL(`histories/${label}-${name}${part}.json`, import.meta.url), `${tidy}\n`, { flag: 'wx' });
  };
  const run = runOn(client, (await client.start(refund, staged.input, { requester: 'agent' })).runId);
  await staged.reach(run);
  await save('', run.runId);
  await save('-review', `review-1:${run.runId}`);
  await staged.finish(run);
  await run.ended();
  await save('-finished', run.runId);
  await stop();
}
await server.stop();
rmSync(directory, { recursive: true });
