/** Reads what people and agents send, and refuses it with the cause. */

import type { Context } from 'hono';
import type { z } from 'zod';
import { parseExactJson } from '../../workflows/core/values/exact-json.js';
import type { Json } from '../../workflows/core/values/json.js';
import { Refused } from './refused.js';

export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new Refused('invalid_input', `${faults.join('. ')}.`);
}

/** Read leniently, a name in another encoding would reach an action with its letters replaced. */
export async function bodyText({ req }: Context): Promise<string> {
  const bytes = await req.arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Refused('invalid_input', 'The body is not UTF-8.');
  }
}

function jsonOf(text: string): Json {
  try {
    return parseExactJson(text);
  } catch (error) {
    const message =
      error instanceof SyntaxError ? 'The body is not JSON.' : `In the body, ${(error as Error).message}.`;
    throw new Refused('invalid_input', message);
  }
}

export async function parseBody<Schema extends z.ZodType>(schema: Schema, context: Context): Promise<z.output<Schema>> {
  return parse(schema, jsonOf(await bodyText(context)));
}
