/** How a task's output is asked of a model, and how the model's answer becomes that output. */

import { z } from 'zod';
import { isObject, type Json } from '../../../workflows/core/values/json.js';
import { TaskError } from '../../definitions/errors.js';
import { type Schema, withoutEmptyFields } from './empty-fields.js';
import { strictSchema } from './strict-schema.js';

export interface AnswerFormat {
  schema: Schema;
  /** Whether OpenAI's strict mode takes the schema. */
  strict: boolean;
  outputOf(answer: Json): unknown;
}

function describe(output: z.ZodType): Schema {
  try {
    return z.toJSONSchema(output, { target: 'draft-7', io: 'input', unrepresentable: 'any' });
  } catch (error) {
    const message = `The task's output cannot be described to a model: ${(error as Error).message}`;
    throw new TaskError(message, { kind: 'permanent' });
  }
}

/** A model that is not held to the schema often leaves the wrapper out. */
const isBare = (answer: Json): boolean => !isObject(answer) || (Object.keys(answer).length > 0 && !('value' in answer));

/** Providers take only an object at the top, so any other output is asked for as its field `value`. */
export function formatOf(output: z.ZodType): AnswerFormat {
  const own = describe(output);
  const wrapped = own.type !== 'object';
  const schema = wrapped ? describe(z.object({ value: output })) : own;
  const strict = strictSchema(schema);
  return {
    schema: strict ?? schema,
    strict: strict !== undefined,
    outputOf(answer: Json): unknown {
      if (!wrapped) return withoutEmptyFields(answer, schema);
      const whole = withoutEmptyFields(isBare(answer) ? { value: answer } : answer, schema);
      return (whole as { value?: Json }).value;
    },
  };
}
