/** The ways through guards, locks, limits, stages, signatures and several actions, in the form of `paths.ts`. */

import { ActionRefused, guard } from 'countersign';
import { gate, Input, refundJob } from '../support/refunds.js';
import { newSigner } from '../support/signing.js';
import { AUTO, answering, reset } from './paths.js';

/** A call for up to 20 needs nobody. */
function guarded(name, world) {
  return guard({
    name,
    input: Input,
    sources: { order: refundJob(name, world).steps.order },
    checks: { too_much: ({ order, draft }) => draft.amount > order.paid },
    confirm: { ask: () => 'Refund?', approvers: ['lead'], policy: ({ draft }) => (draft.amount <= 20 ? 'auto' : {}) },
    lock: ({ draft }) => `order:${draft.orderId}`,
    action: { run: ({ draft }) => void world.ledger.push(draft) },
  });
}

function procedure(second) {
  const done = { run: () => 'done', undo: () => 'undone' };
  return (name, world) => {
    const { steps } = refundJob(name, world);
    return guard({
      name,
      input: Input,
      sources: { order: steps.order },
      confirm: { ask: () => 'Go on?', ...AUTO },
      limits: { daily: { max: 10, per: '1 day' } },
      actions: { first: done, second: { ...done, ...second }, third: done },
    });
  };
}

const refuse = () => Promise.reject(new ActionRefused('Locked.'));

/** The action outlives its time-out, and ends when the path says so. */
function outliving() {
  const landing = gate();
  const action = { idempotent: false, timeout: 50, run: () => landing.opened.then(() => ({ receipt: 'R-1' })) };
  return { options: { confirm: AUTO, action }, land: landing.open };
}

export const ACTING_PATHS = {
  'guard-auto': () => ({ define: guarded, input: { amount: 20 } }),
  'guard-refused': () => ({ define: guarded, input: { amount: 5000 }, ends: 'refused' }),
  'guard-edit': () => ({
    define: guarded,
    play: answering(['edit', 'lead', { draft: { orderId: 'O-2', amount: 80 } }], ['yes']),
  }),

  'behind-a-lock': () => {
    const released = gate();
    return {
      options: { lock: () => 'balance', action: { run: () => released.opened } },
      async play({ run, start, save }) {
        const holder = await start({ orderId: 'O-2' });
        await holder.approve();
        await holder.until(({ action }) => action);
        await run.approve();
        await run.until(({ status }) => status === 'waiting_for_lock');
        await save();
        released.open();
      },
    };
  },

  'over-a-limit': () => ({
    options: { confirm: AUTO, limits: { daily: { amount: ({ draft }) => draft.amount, max: 50, per: '1 day' } } },
    ends: 'rejected',
    play: answering(['no']),
  }),

  stages: () => ({
    options: { confirm: { stages: [{ approvers: ['lead'] }, { approvers: ['director'] }] } },
    play: answering(['yes', 'lead'], ['yes', 'director']),
  }),

  signed: () => {
    const inbox = newSigner();
    return {
      publicKeys: [inbox.publicKey],
      async play({ run, save }) {
        const request = await run.asked();
        await run.answer(request, 'yes');
        await save();
        await inbox.answer(run, request, 'yes');
      },
    };
  },

  procedure: () => ({ define: procedure({}) }),
  'procedure-skipped': () => ({
    define: procedure({ run: refuse }),
    ends: 'partly_done',
    play: answering(['skip', 'lead', { note: 'Not needed' }]),
  }),
  'procedure-undone': () => ({
    define: procedure({ run: reset }),
    ends: 'undone',
    play: answering(['not_done'], ['undo']),
  }),

  'late-result': () => {
    const { options, land } = outliving();
    return { options, play: ({ run }) => run.asked().then(land) };
  },

  'late-result-contrary': () => {
    const { options, land } = outliving();
    return {
      options,
      async play({ run, save }) {
        await run.answer(await run.asked(), 'not_done');
        await run.ended();
        land();
        while ((await run.get()).endedAt);
        await answering(['done'])({ run, save });
      },
    };
  },
};
