import { createHash } from 'node:crypto';
import type { z } from 'zod';
import { describeFields } from '../../workflows/core/approval/judge.js';
import type { Prepared } from '../../workflows/core/protocol/start.js';
import { changesBetween } from '../../workflows/core/values/changes.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { canonical, faultOfData, isObject, type Json } from '../../workflows/core/values/json.js';
import { quoted, runKey } from '../../workflows/core/values/options.js';
import { messageOf } from '../secrets.js';
import { invalid } from './checking.js';
import { parseData } from './parse.js';

export const hashOf = (value: unknown): string =>
  createHash('sha256').update(canonical(value)).digest('hex').slice(0, 32);

export async function parseInput(job: string, schema: z.ZodType, raw: unknown): Promise<Json> {
  const fault = faultOfData(raw);
  const parsed = fault ? { fields: [{ path: '', message: `It ${fault}.` }] } : await parseData(schema, raw);
  if ('value' in parsed) return parsed.value;
  throw new CountersignError('invalid_input', `The input of "${job}" is not valid. ${describeFields(parsed.fields)}`);
}

/** The parsed values of the fields that were sent, at any depth, without what the schema filled in. */
function sentPart(raw: unknown, parsed: Json | undefined): Json | undefined {
  if (Array.isArray(raw) && Array.isArray(parsed) && raw.length === parsed.length)
    return parsed.map((item, index) => sentPart(raw[index], item) as Json);
  if (!isObject(raw) || !isObject(parsed)) return parsed;
  const sent = Object.keys(parsed).filter((field) => Object.hasOwn(raw, field) && raw[field] !== undefined);
  return Object.fromEntries(sent.map((field) => [field, sentPart(raw[field], parsed[field]) as Json]));
}

export async function prepareInput(
  job: string,
  schema: z.ZodType,
  keyOf: ((input: unknown) => string) | undefined,
  raw: unknown,
): Promise<Prepared> {
  const input = await parseInput(job, schema, raw);
  // Each step checks the stored input again, and would turn dollars into cents a second time.
  if (canonical(await parseData(schema, input)) !== canonical({ value: input })) {
    invalid(`The input schema of "${job}" does not leave its own result unchanged. Convert values in a step instead.`);
  }
  // zod drops a field that it does not know, and a misspelt `dryRun` must not go unnoticed.
  const dropped = changesBetween(raw as Json, input).find(({ to }) => to === undefined);
  if (dropped) {
    const message = `The input of "${job}" is not valid. It takes no field ${quoted(dropped.path.join('.'))}.`;
    throw new CountersignError('invalid_input', message);
  }
  const hashes = { inputHash: hashOf(input), sentHash: hashOf(sentPart(raw, input)) };
  if (!keyOf) {
    const [key, formerKey] = [hashes.sentHash.slice(0, 16), hashes.inputHash.slice(0, 16)];
    return { input, ...hashes, key, formerKey: formerKey === key ? undefined : formerKey };
  }
  try {
    return { input, ...hashes, key: runKey(keyOf(input)) };
  } catch (error) {
    throw new CountersignError('invalid_input', `The input of "${job}" gives no key. ${messageOf(error)}`);
  }
}
