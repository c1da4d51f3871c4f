/** What agents send and get. These check each request, and the OpenAPI document is made from them. */

import { z } from 'zod';
import type { CallReport } from '../tools/call-report.js';
import type { JobDescription } from '../tools/transport.js';

const MAX_WAIT_SECONDS = 60;
const MAX_ID_LENGTH = 2000;

/** Other languages write `null` for what they leave out. */
const optionalText = (description: string): z.ZodOptional<z.ZodNullable<z.ZodString>> =>
  z.string().max(MAX_ID_LENGTH).nullish().describe(description);

export const WaitQuery = z.strictObject({
  wait: z.coerce
    .number()
    .min(0)
    .max(MAX_WAIT_SECONDS)
    .optional()
    .describe('The longest wait in seconds, after which the status is "pending". The default is 0.'),
  until: z
    .enum(['ended', 'asked'])
    .default('ended')
    .describe('With "asked", the wait also ends once people are asked.'),
});

/** Strict, so that a caller who sends `requester` learns that identity is not theirs to give. */
export const StartBody = z.strictObject({
  input: z.unknown().nonoptional('Required').describe("A guard's arguments, or a job's input."),
  callId: optionalText("For a guard: the model's id for the call. Sent again, it finds the same run."),
  conversation: optionalText('For a guard: call ids count within one conversation.'),
  onBehalfOf: optionalText('The person whom the agent acts for. They cannot approve the run.'),
});

const Value = z.unknown();
const Names = z.array(z.string());

export const Report = z.object({
  status: z
    .enum([
      'done',
      'pending',
      'refused',
      'rejected',
      'expired',
      'cancelled',
      'failed',
      'unknown',
      'undone',
      'partly_done',
    ])
    .describe('Only "done" is success.'),
  message: z.string().describe('All of the rest in words, for a model.'),
  runId: z.string().optional().describe('Absent where the input was refused before a run began.'),
  result: Value.optional().describe('What the action returned.'),
  edited: z
    .object({
      by: Names,
      arguments: Value,
      changes: z.array(
        z.object({ path: z.array(z.union([z.string(), z.number()])), from: Value.optional(), to: Value.optional() }),
      ),
    })
    .optional()
    .describe('People changed the call. These are the arguments that were acted on.'),
  problems: z
    .array(z.object({ code: z.string(), message: z.string() }))
    .optional()
    .describe('Why it was refused.'),
  by: Names.optional().describe('Who approved or rejected it.'),
  reason: z.string().optional().describe('Their reason for rejecting it, or what went wrong.'),
  requestId: z.string().optional().describe('The request that people have to answer, if there is one now.'),
  actions: z
    .array(z.object({ name: z.string(), status: z.string() }))
    .optional()
    .describe('Where there are several: how far each has got.'),
  replay: z.boolean().optional().describe('This is the reply to an earlier, identical call that had no id.'),
} satisfies Record<keyof CallReport, z.ZodType>);

export const JobList = z.object({
  jobs: z.array(
    z.object({
      name: z.string(),
      description: z.string().optional(),
      inputSchema: z.record(z.string(), Value).describe('JSON Schema.'),
      isGuard: z.boolean(),
    } satisfies Record<keyof JobDescription, z.ZodType>),
  ),
});

export const Fault = z.object({ error: z.object({ code: z.string(), message: z.string() }) });
