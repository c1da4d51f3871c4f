import { z } from 'zod';
import { DECIDED } from '../../workflows/core/record/wording.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import type { Json } from '../../workflows/core/values/json.js';
import { isNestedWithin } from '../../workflows/core/values/nesting.js';
import { MOST_AT_ONCE } from './api-types.js';

const MAX_ID_LENGTH = 255;
const runId = z.string().trim().min(1).max(MAX_ID_LENGTH);
const requestId = z.string().min(1).max(BOUNDS.nameLength);

export const RunQuery = z.object({ id: runId });

export const VerdictQuery = z.object({ runId, requestId, answerId: z.uuid() });

const Draft = z.custom<Json>(
  (value) => isNestedWithin(BOUNDS.nesting, value),
  `Nested more than ${BOUNDS.nesting} levels deep`,
);

/** Strict, so that a caller who sends `by` or `groups` learns that identity is not theirs to give. */
export const AnswerInput = z.strictObject({
  runId,
  requestId,
  // Any other text would spend one of the request's attempts.
  answer: z.enum(Object.keys(DECIDED)),
  note: z.string().trim().max(BOUNDS.textLength).optional(),
  draft: Draft.optional(),
  rounds: z.int().min(1).max(BOUNDS.rounds).optional(),
  dropEdits: z.boolean().optional(),
  shown: z.string().optional(),
});

export const WithdrawalInput = z.strictObject({ runId });

export const manyOf = <Schema extends z.ZodType>(schema: Schema): z.ZodArray<Schema> =>
  z.array(schema).min(1).max(MOST_AT_ONCE);
