/** Compiled, never run. */

import { job, source, task } from 'countersign';
import type { Countersign } from 'countersign/client';
import { planExecuteReview, runTask } from 'countersign/workflow';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

declare const client: Countersign;
const input = z.object({ id: z.string(), amount: z.number().default(1) });
const output = z.object({ amount: z.number() });

const order = source({ name: 'read_order', input, output: z.object({ paid: z.number() }), read: () => ({ paid: 1 }) });
const draft = task({
  name: 'write_draft',
  input,
  needs: { order },
  output,
  agents: {
    right(given, { order }) {
      expectTypeOf(given).toEqualTypeOf<{ id: string; amount: number }>();
      return { amount: order.paid };
    },
    // @ts-expect-error The output does not fit the schema.
    wordy: () => ({ amount: 'ten' }),
    // @ts-expect-error The task does not need a rule.
    nosy: (_given, { rule }) => ({ amount: rule.most }),
  },
});

const refund = job({
  name: 'refund',
  input,
  steps: { order, draft },
  review: {
    checks: {
      too_much: ({ order, draft }) => draft.amount > order.paid,
      // @ts-expect-error A check must say something.
      silent: () => {},
      // @ts-expect-error There is no such step.
      astray: { when: () => true, step: 'rule' },
    },
  },
  confirm: {
    ask: ({ draft }) => draft.amount.toFixed(2),
    // @ts-expect-error Only 'auto' does without a person.
    policy: () => false,
  },
  action: { run: ({ draft }) => expectTypeOf(draft).toEqualTypeOf<{ amount: number }>() },
});

const otherInput = task({
  name: 'other',
  input: z.object({ other: z.string() }),
  output,
  agents: { a: () => ({ amount: 1 }) },
});
// @ts-expect-error The step's input is not the job's.
job({ name: 'misfit', input, steps: { draft: otherInput }, review: { checks: {} } });

const record = await (await client.start(refund, { id: 'O-1' })).result();
expectTypeOf(record.draft).toEqualTypeOf<{ amount: number } | undefined>();
// @ts-expect-error The input lacks its id.
await client.start(refund, { amount: 1 });

expectTypeOf((await runTask<typeof order>('read_order', { id: 'O-1' })).output).toEqualTypeOf<{ paid: number }>();
// @ts-expect-error The name is another task's.
await runTask<typeof order>('write_draft', { id: 'O-1' });

const review = await planExecuteReview<typeof refund>('refund', { id: 'O-1' });
if (review.status === 'approved') expectTypeOf(review.draft).toEqualTypeOf<{ amount: number }>();
