import { HABITS } from './people.js';

/** Tickets that are this close are open at the same time, so those that share an order or an account contend for it. */
const NEIGHBOURS = 20;
const USUAL_HABITS = [...Object.keys(HABITS), 'approve', 'approve', 'repeat'];

/** One ticket in five shares its order with its neighbours, and one in five shares its account. */
export function planTickets(count, suffix, random) {
  return Array.from({ length: count }, (_, index) => {
    const shares = ['order', 'account'][Math.floor(random() * 5)];
    const idOf = (what) => (shares === what ? `shared-${Math.floor(index / NEIGHBOURS)}` : `own-${index}`);
    const amount = shares === 'account' ? 600 + Math.floor(random() * 300) : 1 + Math.floor(random() * 900);
    const refund = { ticket: `T-${index}`, generation: 1, orderId: idOf('order'), account: idOf('account'), amount };
    return {
      // A cap is one job's, while both jobs contend for an order.
      job:
        ((shares === 'account' ? Math.floor(index / NEIGHBOURS) % 2 : random() < 0.5) ? 'guarded' : 'unguarded') +
        suffix,
      input: { ...refund, quorum: random() < 0.3 ? 2 : 1 },
      habit: USUAL_HABITS[Math.floor(random() * USUAL_HABITS.length)],
      restarts: random() < 0.25,
      shares,
    };
  });
}
