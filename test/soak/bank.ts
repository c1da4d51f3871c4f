import { json } from 'node:stream/consumers';
import { serveOnLoopback } from '../support/loopback.js';

/**
 * The independent ledger, outside the worker and the server. A payment with a key that it has seen has no second effect,
 * and one without a key always has. `beforeReply` runs after the effect, which is when a crash does the most harm.
 */
export async function startBank(beforeReply) {
  const payments = [];
  const calls = [];
  const server = await serveOnLoopback(async (request, response) => {
    const call = await json(request).catch(() => undefined);
    if (!call) return response.destroy();
    const paying = request.url === '/pay';
    if (paying) calls.push(call);
    if (paying && (call.key === undefined || !payments.some(({ key }) => key === call.key))) payments.push(call);
    await beforeReply({ ...call, paying });
    response.end('{}');
  });
  return { ...server, payments, calls, paymentsOf: (id) => payments.filter(({ orderId }) => orderId === id) };
}
