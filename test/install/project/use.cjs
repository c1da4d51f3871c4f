/** What a user's program does, given its own way to load a module. It prints what it saw. */
module.exports = async function use(load) {
  const { job, task } = await load('countersign');
  const { startWorker } = await load('countersign/worker');
  const { connect } = await load('countersign/client');
  const { z } = await load('zod');
  for (const entry of ['testing', 'workflow', 'slack', 'webhook']) await load(`countersign/${entry}`);

  const input = z.object({ amount: z.int() });
  const payout = job({
    name: process.env.JOB_NAME,
    input,
    steps: { draft: task({ name: 'write_draft', input, output: input, agents: { rules: (request) => request } }) },
    review: { checks: { too_much: ({ draft }) => draft.amount > 100 } },
    confirm: { ask: ({ draft }) => `Pay ${draft.amount}?` },
    action: { run: ({ draft }) => `paid ${draft.amount}` },
  });
  const worker = await startWorker({ jobs: [payout] });
  const client = await connect();
  const { runId, result } = await client.start(payout, { amount: 42 });
  for await (const { requests } of client.watch(runId)) {
    if (requests.length === 0) continue;
    await client.answer({ runId, requestId: requests[0].id, answer: 'yes', by: 'lead@example.com' });
    break;
  }
  const paid = (await result()).action.result;
  await client.close();
  await worker.stop();

  // Two copies of the workflow runtime in one bundle would each think that no workflow is running.
  const { bundleWorkflowCode } = await load('@temporalio/worker');
  const { code } = await bundleWorkflowCode({ workflowsPath: require.resolve('./workflows.js') });
  const runtimes = new Set(code.match(/(?<=^\/\*\*\*\/ ").*@temporalio\/workflow\/lib\/global-attributes\.js/gm)).size;
  console.log(JSON.stringify({ paid, runtimes }));
};
