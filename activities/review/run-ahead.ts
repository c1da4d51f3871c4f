/** Makes a review's quick calls in this process, which spares each a trip through the workflow. */

import { setImmediate } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { type Call, type Calls, type Reply, RUN_AHEAD } from '../../workflows/core/protocol/activities.js';
import { type Executor, type Occasion, QUICK_REPLY_BYTES } from '../../workflows/core/review/executor.js';
import { runRounds } from '../../workflows/core/review/rounds.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { resultWithin } from '../time-limit.js';

type Invoke = (name: keyof Calls, call: never) => Promise<unknown>;

const leaveToWorkflow = (): Promise<never> => Promise.reject('The workflow takes it from here.');

/** Ends at the first ordinary task, wait or failed call. The workflow makes that call itself, and handles its failure. */
export async function runAhead(
  invoke: Invoke,
  work: Call<'countersignRunAhead'>,
): Promise<Reply<'countersignRunAhead'>> {
  const replies: Reply<'countersignRunAhead'> = [];
  const calls: Promise<unknown>[] = [];
  let stopAt = performance.now() + RUN_AHEAD.startsByMs;
  let bytes = 0;

  // Each side gets a copy, as it would from Temporal, so that no agent or check can change another's data.
  async function make(name: keyof Calls, call: unknown, id: string): Promise<unknown> {
    const text = JSON.stringify(await invoke(name, JSON.parse(JSON.stringify(call)) as never));
    bytes += Buffer.byteLength(`${JSON.stringify(id)}[,],${text}`);
    // All replies share one payload. Only outputs that are over the review's own limit can overfill it.
    if (bytes >= QUICK_REPLY_BYTES) return leaveToWorkflow();
    // The review acts on each reply before it gets the next, as in the workflow, and other work gets its turn.
    await setImmediate();
    replies.push([id, JSON.parse(text)]);
    return JSON.parse(text);
  }

  function call<Name extends keyof Calls>(name: Name, call: Call<Name>, { id }: Occasion): Promise<Reply<Name>> {
    if (performance.now() > stopAt || bytes > BOUNDS.valueBytes) return leaveToWorkflow();
    const reply = make(name, call, id);
    calls.push(reply);
    return reply as Promise<Reply<Name>>;
  }

  const executor: Executor = {
    call,
    takeTurn: ({ quick }, task, occasion) => (quick ? call('countersignTask', task, occasion) : leaveToWorkflow()),
    sleep: leaveToWorkflow,
    now: Date.now,
    problemOf(error): never {
      throw error;
    },
  };
  const reviewing = runRounds(executor, work.review, []);
  const over = Promise.allSettled([reviewing]).then(() => {
    stopAt = 0;
    return Promise.allSettled(calls);
  });
  // A check or a plan function can hang, and must not take the other replies with it.
  await resultWithin(RUN_AHEAD.endsByMs, over);
  if (Context.current().cancellationSignal.aborted) await Context.current().cancelled;
  return replies;
}
