import { connect } from 'countersign/client';
import { refund } from './refund.js';

const client = await connect();
const run = await client.start(refund, { orderId: 'O-17', amount: 150 }, { requester: 'support-agent' });

for await (const { runId, requests } of client.watch(run.runId)) {
  const request = requests.find(({ status }) => status === 'open');
  if (request) await client.answer({ runId, requestId: request.id, answer: 'yes', by: 'lead@example.com' });
}

const { status, draft } = await run.result();
console.log(status, draft?.amount); // completed 120
await client.close();
