/** Checks on definitions. A job file is loaded without a type check, so types alone protect nobody. */

import { CountersignError } from '../../workflows/core/values/error.js';
import { quoted, refuse } from '../../workflows/core/values/options.js';

export function invalid(message: string): never {
  throw new CountersignError('invalid_definition', message);
}

export function checkSchema(option: string, schema: unknown): void {
  if (typeof schema !== 'object' || schema === null || !('_zod' in schema)) refuse(option, 'a zod 4 schema', schema);
}

/** Says which definition a fault is in. */
export function defining<Defined>(kind: string, options: { name: string }, define: () => Defined): Defined {
  try {
    return define();
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return invalid(`In the ${kind} ${quoted(options?.name)}: ${error.message}`);
  }
}
