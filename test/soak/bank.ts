import { json } from 'node:stream/consumers';
import { serveOnLoopback } from '../support/loopback.js';

/** What was paid for each order, and so the most that may be refunded. The bank itself refuses nothing. */
export const ORDER_TOTAL = 1000;

export const sumOf = (payments) => payments.reduce((sum, { amount }) => sum + amount, 0);

/**
 * The independent ledger, outside the worker and the server. A payment with a key that it has seen has no second effect,
 * and one without a key always has. `beforeReply` runs after the effect or the read, which is when a crash or a delay
 * does the most harm. If it throws, the reply is lost.
 */
export async function startBank(beforeReply) {
  const payments = [];
  const calls = [];
  const steps = [];
  const refusedTickets = new Set();
  const revisions = new Map();
  const revisionOf = (orderId) => revisions.get(orderId) ?? 0;
  const balanceOf = (id) => ORDER_TOTAL - sumOf(payments.filter(({ orderId }) => orderId === id));

  function pay(call) {
    calls.push(call);
    if (call.key === undefined || !payments.some(({ key }) => key === call.key))
      payments.push({ ...call, atMs: performance.now() });
  }

  /** One of a procedure's actions or undos. The one that its ticket names is refused, once. */
  function step(call) {
    const refused = call.refuses === call.name && !call.undo && !refusedTickets.has(call.ticket);
    if (refused) refusedTickets.add(call.ticket);
    else if (call.key === undefined || !steps.some(({ key }) => key === call.key))
      steps.push({ ...call, atMs: performance.now() });
    return { refused };
  }

  const hasStep = ({ ticket, name, undo = false }) =>
    steps.some((step) => step.ticket === ticket && step.name === name && step.undo === undo);

  const server = await serveOnLoopback(async (request, response) => {
    try {
      const call = await json(request);
      const operation = request.url.slice(1);
      if (operation === 'pay') pay(call);
      const order = { balance: balanceOf(call.orderId), revision: revisionOf(call.orderId) };
      const reply = operation === 'step' ? step(call) : operation === 'find' ? hasStep(call) : order;
      await beforeReply({ ...call, operation });
      response.end(JSON.stringify(reply));
    } catch {
      response.destroy();
    }
  });
  return {
    ...server,
    payments,
    calls,
    steps,
    hasStep,
    balanceOf,
    revisionOf,
    /** Changes a fact about the order that approvers are shown. */
    revise: (orderId) => void revisions.set(orderId, revisionOf(orderId) + 1),
    paymentsOf: (id) => payments.filter(({ ticket }) => ticket === id),
  };
}
