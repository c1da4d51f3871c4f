/** A worker whose best agent is down for runs that say so. Each draft names the process that wrote it. */

import { job, TaskError, task } from 'countersign';
import { installRuntime, startWorker } from 'countersign/worker';
import { z } from 'zod';

const input = z.object({ number: z.int(), down: z.boolean(), luck: z.tuple([z.number(), z.number()]) });

function answer(isRight) {
  if (!isRight) throw new TaskError('A wrong answer', { kind: 'invalid_output' });
  return { worker: process.pid };
}

const draft = task({
  name: 'write',
  input,
  output: z.object({ worker: z.int() }),
  backoff: 100,
  agents: {
    best({ down, luck }) {
      if (down) throw new Error('Service unavailable');
      return answer(luck[0] < 0.95);
    },
    other: ({ luck }) => answer(luck[1] < 0.75),
  },
});

export const outageJob = job({
  name: 'outage',
  input,
  steps: { draft },
  review: { checks: { unsigned: ({ draft }) => draft.worker <= 0 } },
  confirm: { ask: () => 'Go ahead?', approvers: ['lead'], policy: () => 'auto' },
  // Where both agents fail, nobody is there to take the case.
  cases: { deadline: '1 second' },
  action: { run: () => null },
});

export async function open({ address }) {
  installRuntime({ level: 'error' });
  await startWorker({ jobs: [outageJob], address });
}
