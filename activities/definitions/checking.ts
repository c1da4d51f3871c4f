/** Checks on a definition's schemas, and how a fault in a definition is reported. */

import { CountersignError } from '../../workflows/core/values/error.js';
import { quoted, refuse } from '../../workflows/core/values/options.js';
import { conversionIn, faultOfSchema, type Side } from './schema-faults.js';
import type { Schema } from './schema-parts.js';

export function invalid(message: string): never {
  throw new CountersignError('invalid_definition', message);
}

/** @param side The side of the schema that is stored, and so must be JSON data. */
export function checkSchema(option: string, schema: unknown, side: Side): void {
  if (typeof schema !== 'object' || schema === null || !('_zod' in schema)) refuse(option, 'a zod 4 schema', schema);
  const fault = faultOfSchema(schema as Schema, side);
  if (fault) invalid(`${option} ${fault}`);
}

/** A job's input arrives as JSON, is stored as its schema's output, and meets the schema again in each step. */
export function checkJobInput(schema: unknown): void {
  checkSchema('input', schema, 'input');
  checkSchema('input', schema, 'output');
  const conversion = conversionIn(schema as Schema);
  if (conversion) invalid(`input ${conversion}, and each step would do so again. Convert values in a step instead.`);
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
