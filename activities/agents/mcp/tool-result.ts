import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { z } from 'zod';
import { isObject, shorten } from '../../../workflows/core/values/json.js';
import { TaskError } from '../../definitions/errors.js';
import { parse } from '../../definitions/parse.js';
import { parseQuoting, type QuotedNumber, quotedIn, valueAt } from './quoted-numbers.js';

function textIn(block: ContentBlock): string | undefined {
  if (block.type === 'text') return block.text;
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : undefined;
}

/** The text blocks and the embedded text documents, in order. */
export const textOf = ({ content }: CallToolResult): string =>
  content.flatMap((block) => textIn(block) ?? []).join('\n');

function payloadOf(block: Exclude<ContentBlock, { type: 'text' }>): string {
  if (block.type === 'resource') return 'text' in block.resource ? block.resource.text : block.resource.blob;
  return block.type === 'resource_link' ? block.uri : block.data;
}

/** The blocks that would be lost if this form stood for the result. Text blocks only restate structured content. */
function lostIn(form: 'text' | 'structure', { content, structuredContent }: CallToolResult): ContentBlock[] {
  if (form === 'text') return content.filter((block) => textIn(block) === undefined);
  const holds = (payload: string): boolean =>
    JSON.stringify(structuredContent).includes(JSON.stringify(payload).slice(1, -1));
  return content.filter((block) => block.type !== 'text' && !holds(payloadOf(block)));
}

function valuesIn(data: unknown): string[] {
  // A flag such as `success` stands beside the text of many tools, and tells what the text does.
  if (data === null || data === undefined || data === true) return [];
  return typeof data === 'object' ? Object.values(data).flatMap(valuesIn) : [String(data)];
}

/** Whether the text says all that the structured content does, in words or as JSON. */
function restates(result: CallToolResult): boolean {
  const values = valuesIn(result.structuredContent);
  if (values.length === 0) return true;
  const asJson = result.content.flatMap((block) => valuesIn(textAsJson(textIn(block) ?? '').value));
  const [text, whole] = [textOf(result), new Set(asJson)];
  return values.every((value) => whole.has(value) || text.includes(value));
}

/** The kinds of content that would be lost if this form stood for the result. */
function kindsLostIn(form: 'text' | 'structure', result: CallToolResult): string[] {
  const kinds = [...new Set(lostIn(form, result).map(({ type }) => type))];
  return form === 'text' && !restates(result) ? [...kinds, 'structuredContent'] : kinds;
}

/** What an action records: the plainest form that loses nothing. */
export function recordOf(result: CallToolResult): unknown {
  const { content, structuredContent } = result;
  const structured = structuredContent !== undefined && structuredContent !== null;
  if (lostIn(structured ? 'structure' : 'text', result).length > 0) return { content, structuredContent };
  return structured ? structuredContent : textOf(result);
}

/** Without this, the task would only say that it got a string where it wanted a number. */
export async function refuseLongNumbers(output: unknown, quoted: QuotedNumber[], schema: z.ZodType): Promise<void> {
  if (quoted.length === 0) return;
  const digits = new Set<unknown>(quoted.map((number) => number.digits));
  // A schema that throws is reported when the worker checks the output.
  const { data, error } = (await schema.safeParseAsync(output).catch(() => undefined)) ?? {};
  const places = error ? error.issues.map(({ path }) => path) : quoted.map(({ path }) => path);
  // A schema that coerces takes the digits, and rounds them.
  const path = places.find((at) => digits.has(valueAt(output, at)) && (error || typeof valueAt(data, at) === 'number'));
  if (!path) return;
  const number = `${shorten(String(valueAt(output, path)), 80)}${path.length > 0 ? ` in "${path.join('.')}"` : ''}`;
  const advice = "Declare it as a string in the task's output, to get its digits.";
  throw new TaskError(`The tool's number ${number} cannot be kept exactly. ${advice}`, { kind: 'invalid_output' });
}

interface Reading {
  form: 'text' | 'structure';
  value: unknown;
  quoted: QuotedNumber[];
}

function textAsJson(text: string): Reading {
  try {
    return { form: 'text', ...parseQuoting(text.trim()) };
  } catch {
    return { form: 'text', value: text, quoted: [] };
  }
}

function structureOf(result: CallToolResult, schema: z.ZodType): Reading[] {
  const value = result.structuredContent;
  // Many servers wrap their text as `{ content: text }`. A schema whose fields all have defaults would accept that.
  const [field, ...others] = isObject(value) ? Object.entries(value) : [];
  const wraps = field?.[1] === textOf(result) && others.length === 0;
  if (value === undefined || (wraps && !(field[0] in ((schema as z.ZodObject).shape ?? {})))) return [];
  const quoted = quotedIn(result).map(({ path, digits }) => ({ path: path.slice(1), digits }));
  return [{ form: 'structure', value, quoted }];
}

/** One at a time, since parsing text that is not JSON costs as much as the rest of a call. */
function* readingsOf(result: CallToolResult, schema: z.ZodType): Generator<Reading> {
  const text = textOf(result);
  yield* structureOf(result, schema);
  yield { form: 'text', value: text, quoted: [] };
  yield textAsJson(text);
}

/** The first that fits and loses nothing, or else the first that fits, or else the one whose faults say the most. */
async function bestReading(result: CallToolResult, schema: z.ZodType): Promise<Reading> {
  let fitting: Reading | undefined;
  for (const reading of readingsOf(result, schema)) {
    if ('fields' in (await parse(schema, reading.value))) continue;
    if (kindsLostIn(reading.form, result).length === 0) return reading;
    fitting ??= reading;
  }
  return fitting ?? structureOf(result, schema)[0] ?? textAsJson(textOf(result));
}

/** The first of the structured content, the text and the text read as JSON that fits the schema and loses nothing. */
export async function outputOf(result: CallToolResult, schema: z.ZodType): Promise<unknown> {
  const { form, value, quoted } = await bestReading(result, schema);
  const lost = kindsLostIn(form, result).join(', ');
  if (lost) {
    const advice = 'Give tool() an `output` function that takes what the task needs from the result.';
    throw new TaskError(`The tool's result has content that would be dropped (${lost}). ${advice}`, {
      kind: 'invalid_output',
    });
  }
  await refuseLongNumbers(value, quoted, schema);
  return value;
}
