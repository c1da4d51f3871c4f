/** Schemas for the options of definitions. A job file is loaded without a type check, so types alone protect nobody. */

import { msToNumber } from '@temporalio/common/time';
import { z } from 'zod';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { DURATION, quoted, readDuration } from '../../workflows/core/values/options.js';

const WEEK_MS = 7 * 86_400_000;

export const parseDuration: (text: never) => number = msToNumber;

// Each message ends the sentence "OPTION must be …".

/** Names go into ids, queues and search queries. */
export const Name = z
  .string(`up to ${BOUNDS.nameLength} letters, digits, "_", "." or "-" that begin with a letter`)
  .regex(new RegExp(`^[A-Za-z][\\w.-]{0,${BOUNDS.nameLength - 1}}$`));

export const Flag = z.boolean('true or false');

export const callable = <Fn>(): z.ZodType<Fn> => z.custom<Fn>((value) => typeof value === 'function', 'a function');

export const count = (most: number, least = 1): z.ZodInt =>
  z.int(`a whole number from ${least} to ${most}`).min(least).max(most);

export const Positive = z.number('a number above 0').positive();

/** In milliseconds. */
export const Span = z.preprocess((value, context) => {
  const ms = readDuration(value, parseDuration);
  if (ms === undefined) context.issues.push({ code: 'custom', message: DURATION, input: value });
  return ms;
}, z.number());

export const Timeout = Span.pipe(z.number().max(WEEK_MS, 'at most 7 days'));

/** A misspelt option would silently leave its default in force. */
export const options = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> =>
  z.strictObject(shape, {
    error: ({ code }) => (code === 'invalid_type' ? 'an object' : Object.keys(shape).join(', ')),
  });

export function named<Value extends z.ZodType>(
  value: Value,
  { least = 1, most, key = Name }: { least?: number; most: number; key?: z.ZodString },
): z.ZodType<Record<string, z.output<Value>>> {
  const isCounted = (entries: object): boolean =>
    Object.keys(entries).length >= least && Object.keys(entries).length <= most;
  return z
    .record(key, value, 'an object')
    .refine(isCounted, { error: `from ${least} to ${most}`, params: { counts: true } });
}

function sentenceOf(issue: z.core.$ZodIssue, whole: string): string {
  const option = [...(whole.endsWith('()') ? [] : [whole]), ...issue.path.map(String)].join('.') || whole;
  if (issue.code === 'unrecognized_keys')
    return `${option} has no option "${issue.keys[0]}". It takes: ${issue.message}.`;
  if (issue.code === 'invalid_key') return `The name of ${option} must be ${issue.issues[0]?.message}.`;
  if (issue.code === 'custom' && issue.params?.counts) {
    return `The number of ${option} must be ${issue.message}, not ${Object.keys(issue.input as object).length}.`;
  }
  return `${option} must be ${issue.message}, not ${quoted(issue.input)}.`;
}

/** The options with their defaults. `whole` names them all, such as `job()` or `plan`. */
export function readOptions<Schema extends z.ZodType>(whole: string, schema: Schema, given: unknown): z.output<Schema> {
  const { success, data, error } = schema.safeParse(given, { reportInput: true });
  if (success) return data;
  // A misspelt option explains the one that is missing.
  const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0];
  throw new CountersignError('invalid_option', sentenceOf(issue as z.core.$ZodIssue, whole));
}
