/** The work that every side does. Its agents do nothing, unless `agentMs` has them wait. */

import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

export const ledger = [];
const notices = new EventEmitter().setMaxListeners(0);

/** Resolves with what the run's notice carried. Call it before the run starts. */
export const noticeOf = async (orderId) => (await once(notices, orderId))[0];

export const shopWith = ({ agentMs = 0 }) => ({
  plan: async () => ['read_order', 'read_rule', 'write_draft'],
  readOrder: async ({ orderId }) => ({ id: orderId, paid: 120, shipped: false }),
  readRule: async () => ({ id: 'R-1' }),
  async writeDraft({ orderId, amount }, order, problems) {
    if (agentMs > 0) await sleep(agentMs);
    return { orderId, amount: problems.length > 0 ? order.paid : amount };
  },
  review: async (order, draft) => (order.shipped || draft.amount > order.paid ? ['not_allowed'] : []),
  notify: async (orderId, detail) => void notices.emit(orderId, detail),
  pay: async (draft) => void ledger.push(draft),
});
