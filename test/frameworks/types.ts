/** Only compiled, against the frameworks' real types. */

import { guard } from 'countersign';
import * as ai from 'countersign/ai-sdk';
import * as langchain from 'countersign/langchain';
import * as mastra from 'countersign/mastra';
import * as openai from 'countersign/openai-agents';
import { z } from 'zod';

const refund = guard({
  name: 'refund',
  input: z.object({ cents: z.int() }),
  confirm: { ask: () => 'Refund?' },
  action: { run: () => {} },
});
const access = { url: '', token: '', conversation: '' };

const aiTools = await ai.guardTools({ ...access, guards: [refund] });
export const cents: import('ai').InferToolInput<typeof aiTools.refund> = { cents: 1 };
// @ts-expect-error The input is the guard's.
export const dollars: import('ai').InferToolInput<typeof aiTools.refund> = { dollars: 1 };
// @ts-expect-error There is no such guard.
aiTools.cancel;
// @ts-expect-error The AI SDK has no id for a conversation.
await ai.guardTools({ url: '', token: '' });

const mastraTools = await mastra.guardTools<typeof refund>(access);
export const mastraCents: Parameters<NonNullable<typeof mastraTools.refund.execute>>[0] = { cents: 1 };
// @ts-expect-error The input is the guard's.
export const mastraDollars: Parameters<NonNullable<typeof mastraTools.refund.execute>>[0] = { dollars: 1 };

export const names: 'refund'[] = [
  ...(await langchain.guardTools<typeof refund>({ ...access, onBehalfOf: ({ configurable }) => configurable?.user })),
  ...(await openai.guardTools<typeof refund, { user: string }>({
    ...access,
    onBehalfOf: ({ context }) => context.user,
  })),
].map(({ name }) => name);
