import { HABITS } from './people.js';

const USUAL_HABITS = [...Object.keys(HABITS), 'approve', 'approve', 'repeat'];

export function planTickets(count, suffix, random) {
  return Array.from({ length: count }, (_, index) => {
    const [own, amount] = [`own-${index}`, 1 + Math.floor(random() * 900)];
    const refund = { ticket: `T-${index}`, generation: 1, orderId: own, account: own, amount };
    return {
      job: (random() < 0.5 ? 'guarded' : 'unguarded') + suffix,
      input: { ...refund, quorum: random() < 0.3 ? 2 : 1 },
      habit: USUAL_HABITS[Math.floor(random() * USUAL_HABITS.length)],
      restarts: random() < 0.25,
    };
  });
}
