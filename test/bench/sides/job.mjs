import { guard, job, requestsOnly, source, task } from 'countersign';
import { z } from 'zod';
import { shopWith } from './shop.mjs';

const input = z.object({ orderId: z.string(), amount: z.int().positive() });
const Order = z.object({ id: z.string(), paid: z.int(), shipped: z.boolean() });
const Rule = z.object({ id: z.string() });

/** The benchmark's refund. `steps` adds sources up to that many steps, and `draftBytes` pads the draft. */
export function refundJob({
  name = `refund_${process.pid}`,
  queue,
  quick,
  steps = 3,
  draftBytes = 0,
  auto,
  ...settings
}) {
  const shop = shopWith(settings);
  const order = source({ name: 'read_order', input, output: Order, quick, read: shop.readOrder });
  const ruleNamed = (name) => source({ name, input, output: Rule, quick, read: shop.readRule });
  const rule = ruleNamed('read_rule');
  const more = Array.from({ length: steps - 3 }, (_, index) => `read_more_${index}`);
  const memo = draftBytes > 0 ? 'x'.repeat(draftBytes) : undefined;
  const draft = task({
    name: 'write_draft',
    input,
    needs: { order, rule },
    output: input.extend({ memo: z.string().optional() }),
    quick: quick && !settings.agentMs,
    agents: {
      write: async (asked, { order, problems }) => ({ ...(await shop.writeDraft(asked, order, problems)), memo }),
    },
  });
  return job({
    name,
    queue,
    input,
    key: ({ orderId }) => orderId,
    steps: { order, rule, ...Object.fromEntries(more.map((name) => [name, ruleNamed(name)])), draft },
    plan: async () => [...more, ...(await shop.plan())],
    review: { checks: { not_allowed: async ({ order, draft }) => (await shop.review(order, draft)).length > 0 } },
    confirm: { ask: ({ draft }) => `Refund ${draft.amount}?`, approvers: ['lead'], policy: () => (auto ? 'auto' : {}) },
    notify: [requestsOnly(({ draft, request }) => shop.notify(draft.orderId, request.id))],
    lock: ({ draft }) => `order:${draft.orderId}`,
    limits: { daily: { amount: ({ draft }) => draft.amount, max: 1e12, per: '1 day' } },
    action: { idempotent: true, run: ({ draft }) => shop.pay(draft) },
  });
}

/** The same reads, check and action, as a guard. */
export function refundGuard(name = `guard_${process.pid}`) {
  const shop = shopWith({});
  return guard({
    name,
    input,
    sources: {
      order: source({ name: 'read_order', input, output: Order, read: shop.readOrder }),
      rule: source({ name: 'read_rule', input, output: Rule, read: shop.readRule }),
    },
    checks: { not_allowed: async ({ order, draft }) => (await shop.review(order, draft)).length > 0 },
    confirm: { ask: ({ draft }) => `Refund ${draft.amount}?`, approvers: ['lead'], policy: () => 'auto' },
    lock: ({ draft }) => `order:${draft.orderId}`,
    action: { run: ({ draft }) => shop.pay(draft) },
  });
}
