/** What `--help`, `pending` and `approve ID` do, written straight on the Temporal client. */
import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';

const [command, requestId] = process.argv.slice(2);
if (command === '--help') {
  console.log('Usage: bare pending | approve ID');
} else {
  const connection = await Connection.connect({ address: process.env.TEMPORAL_ADDRESS });
  const { workflow } = new Client({ connection });
  if (command === 'pending') {
    const query = `ExecutionStatus = 'Running' AND CountersignState IN ('confirmation', 'case', 'outcome')`;
    for await (const { workflowId, memo } of workflow.list({ query })) {
      for (const { id, question } of memo['countersign.open']) console.log(id, workflowId, question);
    }
  } else {
    for await (const { workflowId } of workflow.list({ query: `CountersignRequests = '${requestId}'` })) {
      const id = randomUUID();
      const run = workflow.getHandle(workflowId);
      await run.signal('countersign.answer', { id, requestId, answer: 'yes', by: 'bench' });
      console.log((await run.query('countersign.verdict', id)).message);
    }
  }
  await connection.close();
}
