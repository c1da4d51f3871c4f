import { task } from 'countersign';
import { z } from 'zod';

export const readTicket = task({
  name: 'read_ticket',
  input: z.object({ text: z.string() }),
  output: z.object({ orderId: z.string().regex(/^O-\d+$/), amount: z.int().positive() }),
  agents: {
    // It expects a form, so its output is invalid here, and the next agent steps in.
    form: ({ text }) => ({ orderId: text.split(',')[0] ?? '', amount: Number(text.split(',')[1]) }),
    prose: ({ text }) => ({ orderId: /O-\d+/.exec(text)?.[0] ?? '', amount: Number(/\$(\d+)/.exec(text)?.[1]) }),
  },
});
