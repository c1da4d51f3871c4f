/** Checks on definitions. A job file is loaded without a type check, so types alone protect nobody. */

import { msToNumber } from '@temporalio/common/time';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { durationMs, quoted, refuse } from '../../workflows/core/values/options.js';

const NAME = new RegExp(`^[A-Za-z][\\w.-]{0,${BOUNDS.nameLength - 1}}$`);
const WEEK_MS = 7 * 86_400_000;

export const parseDuration: (text: never) => number = msToNumber;

export function invalid(message: string): never {
  throw new CountersignError('invalid_definition', message);
}

/** Names go into ids, queues and search queries. */
export function checkName(option: string, name: unknown): string {
  if (typeof name === 'string' && NAME.test(name)) return name;
  return refuse(option, `up to ${BOUNDS.nameLength} letters, digits, "_", "." or "-" that begin with a letter`, name);
}

export function checkFunction(option: string, value: unknown, presence: 'required' | 'optional' = 'required'): void {
  if (typeof value !== 'function' && !(presence === 'optional' && value === undefined))
    refuse(option, 'a function', value);
}

export function checkSchema(option: string, schema: unknown): void {
  if (typeof schema !== 'object' || schema === null || !('_zod' in schema)) refuse(option, 'a zod 4 schema', schema);
}

export function entriesOf<Value>(
  option: string,
  value: Record<string, Value>,
  least: number,
  most: number,
): [string, Value][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) refuse(option, 'an object', value);
  const entries = Object.entries(value);
  if (entries.length < least || entries.length > most)
    refuse(`The number of ${option}`, `from ${least} to ${most}`, entries.length);
  return entries;
}

export function timeoutMs(option: string, value: unknown, mostMs: number = WEEK_MS): number {
  const ms = durationMs(option, value, parseDuration);
  return ms <= mostMs ? ms : refuse(option, `at most ${mostMs / 1000} seconds`, value);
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
