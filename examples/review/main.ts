import { fileURLToPath } from 'node:url';
import { refund } from '../refund/refund.js';
import { Refund } from '../refund/shop.js';
import { TASK_QUEUE, withOwnWorker } from '../support/own-worker.js';
import { printRound } from '../support/rounds.js';
import { withServer } from '../support/server.js';
import type { reviewRefund } from './workflows.js';

const workflowsPath = fileURLToPath(new URL('workflows.ts', import.meta.url));

export async function main({ maxRounds }: { maxRounds?: number }): Promise<object> {
  const { status, rounds, evidence } = await withServer(({ address }) =>
    withOwnWorker({ address, workflowsPath, definitions: [refund] }, (temporal) =>
      temporal.workflow.execute<typeof reviewRefund>('reviewRefund', {
        workflowId: 'review-refund',
        taskQueue: TASK_QUEUE,
        args: [maxRounds],
      }),
    ),
  );
  for (const round of rounds) printRound(round);
  console.log(`Verdict: ${status}, on the evidence ${evidence.join(' and ')}.`);
  return {
    status,
    rounds: rounds.map(({ draft, problems }) => ({
      amount: Refund.parse(draft).amount,
      problems: problems.map(({ code }) => code),
    })),
    evidence,
  };
}
