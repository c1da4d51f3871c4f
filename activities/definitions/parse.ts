import type { z } from 'zod';
import type { FieldError } from '../../workflows/core/protocol/record.js';
import { faultOfData, type Json, shorten } from '../../workflows/core/values/json.js';
import { messageOf } from '../secrets.js';

const MOST_FIELDS = 20;

export type Parsed = { value: Json } | { fields: FieldError[] };

/** Checks a value against a schema, and that the result can be stored as it is. */
export function parseData(schema: z.ZodType, value: unknown): Parsed {
  try {
    const { success, data, error } = schema.safeParse(value);
    if (!success) {
      const issues = error.issues.slice(0, MOST_FIELDS);
      return {
        fields: issues.map(({ path, message }) => ({
          path: shorten(path.map(String).join('.'), 100),
          message: shorten(message, 200),
        })),
      };
    }
    const fault = faultOfData(data);
    return fault ? { fields: [{ path: '', message: `It ${fault}.` }] } : { value: data as Json };
  } catch (error) {
    return { fields: [{ path: '', message: `The schema threw: ${messageOf(error)}` }] };
  }
}
