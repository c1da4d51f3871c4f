/** Two stand-ins for models. */

import { createHash } from 'node:crypto';
import type { Agent } from 'countersign';
import { owed } from './rules.js';
import type { Customer, Order, Refund, Request } from './shop.js';

export type Drafter = Agent<Request, { order: Order | null; customer: Customer | null }, Refund>;

export const careful: Drafter = (request, { order }) => owed(request, order);

/** Gets about two first drafts in five wrong, seeded by the request's id. Told of a problem, it looks again. */
export const hasty: Drafter = (request, { order, customer, problems }) => {
  const right = owed(request, order);
  const roll = createHash('sha256').update(request.id).digest().readUInt8() % 10;
  if (problems.length > 0 || roll > 3) return right;
  if (roll === 0) return { ...right, refund_cents: Math.max(0, right.refund_cents - 1) };
  if (roll === 1) return { ...right, refund_cents: right.refund_cents * 10 };
  const otherMethod = Object.keys(customer?.payment_methods ?? {}).find((method) => method !== right.refund_to);
  return { ...right, refund_to: otherMethod ?? null };
};
