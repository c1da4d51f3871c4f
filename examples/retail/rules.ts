/** What the shop allows, and what it then owes. */

import type { Customer, Order, Refund, Request } from './shop.js';

const CANCEL_REASONS = ['no longer needed', 'ordered by mistake'];

/** Prices are floating-point dollars, so truncating would lose a cent now and then. */
const cents = (dollars: number): number => Math.round(dollars * 100);

const sum = (amounts: number[]): number => amounts.reduce((total, amount) => total + amount, 0);

const paymentsOf = ({ payment_history }: Order): Order['payment_history'] =>
  payment_history.filter(({ transaction_type }) => transaction_type === 'payment');

/** Each listed item takes one line of the order. Nothing, if the order runs out of them. */
function returnedItems(itemIds: string[], order: Order): Order['items'] | undefined {
  const left = [...order.items];
  const taken = itemIds.flatMap((id) => {
    const index = left.findIndex(({ item_id }) => item_id === id);
    return index < 0 ? [] : left.splice(index, 1);
  });
  return taken.length === itemIds.length ? taken : undefined;
}

/** Why the request is forbidden, or `false`. */
export function whyForbidden(request: Request, order: Order | null, customer: Customer | null): string | false {
  if (!order || !customer) return 'There is no such order or customer.';
  if (order.user_id !== request.user_id) return "The order is someone else's.";
  const paidWith = new Set(paymentsOf(order).map(({ payment_method_id }) => payment_method_id));
  if (request.kind === 'cancel') {
    if (order.status !== 'pending') return `The order is ${order.status}, not pending.`;
    if (order.payment_history.length !== 1) return 'The order was not paid in one payment.';
    return !CANCEL_REASONS.includes(request.reason) && `"${request.reason}" is no reason to cancel.`;
  }
  if (order.status !== 'delivered') return `The order is ${order.status}, not delivered.`;
  if (!returnedItems(request.item_ids, order)?.length) return 'No items are listed, or more than were bought.';
  const { payment_method_id: method } = request;
  if (!Object.hasOwn(customer.payment_methods, method)) return "The payment method is not the customer's.";
  const giftCard = customer.payment_methods[method]?.source === 'gift_card';
  return !giftCard && !paidWith.has(method) && 'The payment method is neither the one that paid nor a gift card.';
}

export function owed(request: Request, order: Order | null): Refund {
  if (!order) return { refund_cents: 0, refund_to: null };
  if (request.kind === 'return') {
    const items = returnedItems(request.item_ids, order) ?? [];
    return { refund_cents: sum(items.map(({ price }) => cents(price))), refund_to: request.payment_method_id };
  }
  const payments = paymentsOf(order);
  return {
    refund_cents: sum(payments.map(({ amount }) => cents(amount))),
    refund_to: payments[0]?.payment_method_id ?? null,
  };
}
