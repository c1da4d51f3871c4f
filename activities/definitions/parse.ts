import type { z } from 'zod';
import type { FieldError } from '../../workflows/core/protocol/record.js';
import { faultOfData, faultOfShape, type Json, shorten } from '../../workflows/core/values/json.js';
import { messageOf } from '../secrets.js';

export const MOST_FIELDS = 20;

/** With `schemaAtFault`, nothing says that the value was wrong. */
export type Parsed<Value = Json> = { value: Value } | { fields: FieldError[]; schemaAtFault?: boolean };

export const fieldError = (path: PropertyKey[], message: string): FieldError => ({
  path: shorten(path.map(String).join('.'), 100),
  message: shorten(message, 200),
});

export async function parse(schema: z.ZodType, value: unknown): Promise<Parsed<unknown>> {
  try {
    const { success, data, error } = await schema.safeParseAsync(value);
    if (success) return { value: data };
    return { fields: error.issues.slice(0, MOST_FIELDS).map(({ path, message }) => fieldError(path, message)) };
  } catch (error) {
    // A value that holds itself, or is nested without end, overflows the stack of any recursive schema.
    const fault = error instanceof RangeError && faultOfShape(value);
    if (fault) return { fields: [fieldError([], `It ${fault}.`)] };
    return { fields: [fieldError([], `The schema threw: ${messageOf(error)}`)], schemaAtFault: true };
  }
}

/** Checks a value against a schema, and that the result can be stored as it is. */
export async function parseData(schema: z.ZodType, value: unknown): Promise<Parsed> {
  const parsed = await parse(schema, value);
  if ('fields' in parsed) return parsed;
  const fault = faultOfData(parsed.value);
  if (!fault) return parsed as { value: Json };
  return faultOfShape(parsed.value) && !faultOfShape(value)
    ? { fields: [fieldError([], `The schema's result ${fault}.`)], schemaAtFault: true }
    : { fields: [fieldError([], `It ${fault}.`)] };
}
