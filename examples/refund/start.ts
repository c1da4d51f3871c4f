import { once } from 'node:events';
import { startWorker } from 'countersign/worker';
import { printRound } from '../support/rounds.js';
import { withServer } from '../support/server.js';
import { converse } from '../support/terminal.js';
import { refund } from './refund.js';
import { ledger } from './shop.js';

console.log('Starting Temporal and a worker…');
await withServer(
  async ({ address, uiUrl }) => {
    const { client, stop } = await startWorker({ jobs: [refund], address, namespace: 'default' });
    console.log('An agent asks to refund 150 for order O-17.\n');
    const run = await client.start(refund, { orderId: 'O-17', amount: 150 }, { requester: 'support-agent' });

    let shown = 0;
    await converse(client, run.runId, {
      onRecord({ rounds }) {
        for (; shown < rounds.length; shown++) printRound(rounds[shown] as (typeof rounds)[number]);
      },
      onInputEnd: () => client.cancel(run.runId, { by: 'the end of standard input' }),
    });

    const { status, reason = '' } = await run.result();
    console.log(`\nStatus: ${status}. ${reason}`.trimEnd());
    console.log(`Ledger: ${JSON.stringify([...ledger.values()])}`);
    console.log(`Web UI: ${uiUrl}/namespaces/default/workflows/${encodeURIComponent(run.runId)}`);
    if (process.stdin.isTTY) {
      console.log('The link works until you press Ctrl-C.');
      await once(process, 'SIGINT');
    }
    await stop();
  },
  { webUi: true },
);
