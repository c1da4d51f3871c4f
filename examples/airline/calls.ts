/** Recorded tool calls, each with the facts of its moment. */

import { z } from 'zod';
import { readLines } from '../support/files.js';
import { Facts } from './airline.js';

const Call = z.object({
  id: z.union([z.string(), z.number()]),
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  facts: Facts,
  /** For the summary only. The guards never see it. */
  expected: z.object({ problems: z.array(z.string()) }).nullish(),
});
export type Call = z.infer<typeof Call>;

export function readCalls(file: string, tools: string[]): Call[] {
  const Known = Call.extend({ tool: z.enum(tools) });
  return readLines(file, (value) => Known.parse(value));
}
