/**
 * The ways that a run can go, beyond those in `states.ts`. Each `play` drives one run to its end, and calls `save`
 * wherever a deploy could find it. `ends` is the status that proves that it went the intended way.
 */

import { setTimeout as sleep } from 'node:timers/promises';
import { ActionRefused } from 'countersign';
import { gate } from '../support/refunds.js';

const DAY_MS = 86_400_000;
export const AUTO = { approvers: ['lead'], policy: () => 'auto' };
export const reset = () => Promise.reject(new Error('Reset.'));
const failsOnce = () => {
  let calls = 0;
  return () => (++calls === 1 ? reset() : { receipt: 'R-1' });
};

/** Users' code that waits, at its `nth` call, until the path lets it go on. */
function holding(nth, result) {
  const [reached, released] = [gate(), gate()];
  let calls = 0;
  async function call() {
    if (++calls !== nth) return result;
    reached.open();
    return released.opened.then(() => result);
  }
  return { call, reached: reached.opened, release: released.open };
}

/** Gives each answer to the next request, and saves the run while it waits for the last. */
export const answering =
  (...answers) =>
  async ({ run, save }) => {
    let request;
    for (const [index, [answer, by, more]] of answers.entries()) {
      request = await run.asked(request);
      if (index === answers.length - 1) await save();
      await run.answer(request, answer, by, more);
    }
  };

const lapse = (options) => () => ({
  options,
  async play(stage) {
    await stage.run.asked();
    stage.world.order.paid = 900;
    await answering(['yes'], ['yes'])(stage);
  },
});

const approved = ({ run }) => run.approve();

const backdatedYes = (run, { id, openedAt }) =>
  run.handle.signal('countersign.answer', {
    requestId: id,
    answer: 'yes',
    by: 'lead',
    sentAt: new Date(Date.parse(openedAt) - DAY_MS).toISOString(),
  });

export const PATHS = {
  reminded: () => ({
    options: { confirm: { timeout: '3 seconds' } },
    async play({ run, save }) {
      await run.until(({ requests }) => requests[0]?.attempts.length > 1);
      await save();
      await run.approve();
    },
  }),

  'out-of-attempts': () => ({
    options: { confirm: { maxAttempts: 2, timeout: '1 second' } },
    ends: 'exceeded_max_retries',
  }),
  'past-deadline': () => ({ options: { confirm: { deadline: '1 second' } }, ends: 'timeout' }),
  lapse: lapse({}),
  'lapse-quick': lapse({ order: { quick: true }, draft: { quick: true } }),
  edit: () => ({ play: answering(['edit', 'lead', { draft: { amount: 80, memo: 'Less' } }], ['yes']) }),
  'send-back': () => ({ play: answering(['send_back', 'lead', { note: 'Look again' }], ['yes']) }),

  override: () => ({
    input: { amount: 5000 },
    options: { cases: { overridable: ['too_much'] } },
    play: answering(['override', 'lead', { note: 'Goodwill' }], ['yes']),
  }),

  cancelled: () => ({
    ends: 'cancelled',
    play: ({ run, client }) => run.asked().then(() => client.cancel(run.runId, { by: 'lead' })),
  }),
  'cancelled-by-temporal': () => ({
    ends: 'cancelled',
    play: ({ run }) => run.asked().then(() => run.handle.cancel()),
  }),

  auto: () => ({ options: { confirm: AUTO } }),
  'auto-quick': () => ({
    options: { confirm: AUTO, order: { quick: true }, draft: { quick: true } },
  }),

  'approved-with-no-worker': () => ({
    async play({ run, save, stopWorker, startWorker }) {
      const request = await run.asked();
      await stopWorker();
      await run.answer(request, 'yes');
      await save();
      await startWorker();
    },
  }),

  'last-reads': (world) => {
    const read = holding(2, world.order);
    return {
      options: { order: { read: read.call } },
      async play({ run, save }) {
        await Promise.all([run.approve(), read.reached]);
        await save();
        read.release();
      },
    };
  },

  'mid-action': () => {
    const action = holding(1, { receipt: 'R-1' });
    return {
      options: { action: { idempotent: false, run: action.call } },
      async play({ run, save }) {
        await Promise.all([run.approve(), action.reached]);
        await save();
        action.release();
      },
    };
  },

  reopened: () => {
    const action = holding(1);
    return {
      options: { confirm: { approvers: ['lead'] }, action: { idempotent: false, run: action.call } },
      async play({ run, save }) {
        await Promise.all([run.approve(), action.reached]);
        await run.handle.terminate('By mistake');
        action.release();
        await save('-terminated');
        const outcome = (await run.get()).requests.at(-1);
        // Any answer reopens the run, and one that is refused leaves it open.
        await run.answer(outcome, 'done', 'outsider');
        await save();
        await run.answer(outcome, 'done');
      },
    };
  },

  'action-refused': () => ({
    options: { action: { run: () => Promise.reject(new ActionRefused('Card closed.')) } },
    ends: 'action_failed',
    play: approved,
  }),
  'action-retried': () => ({ options: { action: { run: failsOnce() } }, play: approved }),
  'lookup-at-once': () => ({
    options: { action: { idempotent: false, run: reset, lookup: () => true } },
    play: approved,
  }),
  'lookup-later': () => {
    let lookups = 0;
    return { options: { action: { idempotent: false, run: reset, lookup: () => ++lookups > 1 } }, play: approved };
  },

  'settled-not-done': () => ({
    options: { action: { idempotent: false, run: reset } },
    ends: 'action_failed',
    async play({ run }) {
      const request = await run.asked();
      await run.answer(request, 'yes');
      await run.answer(await run.asked(request), 'not_done');
    },
  }),

  'notice-failing': () => ({
    options: { notify: [reset] },
    async play({ run, save }) {
      await run.approve();
      await run.until(({ status }) => status === 'completed');
      await save();
    },
  }),

  backdated: () => ({ play: async ({ run }) => backdatedYes(run, await run.asked()) }),
  'backdated-past-deadline': () => ({
    options: { confirm: { deadline: '5 seconds' } },
    ends: 'timeout',
    async play({ run, stopWorker, startWorker }) {
      const request = await run.asked();
      await stopWorker();
      await sleep(Date.parse(request.deadline) + 1500 - Date.now());
      await backdatedYes(run, request);
      await startWorker();
    },
  }),
};
