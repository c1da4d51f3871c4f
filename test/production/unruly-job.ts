import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { job, task } from 'countersign';
import { z } from 'zod';

const Way = z.string().default('nothing');
const input = z.object({ id: z.string(), quick: Way, agent: Way, action: Way });

const block = (seconds) => execFileSync('sleep', [String(seconds)]);

const WAYS = {
  nothing() {},
  // Past the server's ten seconds, and past the fifteen after which the SDK's core gives up.
  block: () => block(18),
  blockAndFail() {
    block(18);
    throw new Error('The tool failed.');
  },
  hang: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  wait: () => once(process.stdin.resume(), 'end'),
  reject: () => void Promise.reject(new Error('Left behind.')),
  throwLater: () => void setImmediate(() => JSON.parse('{')),
  exit: () => process.exit(9),
};

/** Says that it was called, and then does what the input asks of this part of the job. */
const behaving = (part) => async (request) => {
  writeSync(1, `${request.id} ${part}\n`);
  await WAYS[request[part]]();
  return request;
};

const step = { input, output: input, backoff: 1 };
const first = task({ ...step, name: 'first', quick: true, maxAttempts: 1, agents: { only: behaving('quick') } });
const agents = { only: behaving('agent'), spare: (request) => request };
const draft = task({ ...step, name: 'draft', needs: { first }, maxAttempts: 1, agents });

export const unruly = job({
  name: process.env.JOB_NAME,
  input,
  steps: { first, draft },
  review: { checks: { never: () => false } },
  confirm: { ask: () => 'Go on?' },
  action: { timeout: process.env.ACTION_TIMEOUT ?? '5 minutes', run: ({ draft }) => behaving('action')(draft) },
});
