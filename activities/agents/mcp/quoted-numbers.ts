/**
 * The SDK parses messages itself, and would round a long number. So such a number crosses it as a string of its
 * digits, and the message's `_meta` says where, so that the far side can refuse it or write it as a number again.
 */

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { inexactNumbersIn } from '../../../workflows/core/values/exact-json.js';
import { isObject } from '../../../workflows/core/values/json.js';

const META_KEY = 'countersign/quoted';

const Quoted = z.object({
  path: z.array(z.union([z.string(), z.number()])),
  digits: z.string().regex(/^-?\d+(\.\d+)?(e[+-]?\d+)?$/i),
});
export type QuotedNumber = z.infer<typeof Quoted>;
type Path = QuotedNumber['path'];

export const valueAt = (root: unknown, path: PropertyKey[]): unknown =>
  path.reduce((value, key) => (value as Record<PropertyKey, unknown> | null | undefined)?.[key], root);

/** `JSON.parse`, except that each wanted number that it would change becomes a string of its digits. */
export function parseQuoting(
  text: string,
  wanted: (path: Path) => boolean = () => true,
): { value: unknown; quoted: QuotedNumber[] } {
  const value: unknown = JSON.parse(text);
  const quoted: QuotedNumber[] = [];
  let rewritten = '';
  let position = 0;
  for (const { path, digits, offset } of inexactNumbersIn(text)) {
    if (!wanted(path)) continue;
    quoted.push({ path, digits });
    rewritten += `${text.slice(position, offset)}"${digits}"`;
    position = offset + digits.length;
  }
  return { value: quoted.length > 0 ? JSON.parse(rewritten + text.slice(position)) : value, quoted };
}

/** The protocol's own numbers, such as a size or the bound in a schema, have to stay numbers. */
function isData([part, field, ...rest]: Path): boolean {
  if (part === 'params') return field === 'arguments';
  if (part === 'error') return field === 'data';
  return part === 'result' && (field === 'structuredContent' || field === '_meta' || rest[1] === '_meta');
}

/** One JSON-RPC message, with the long numbers in its data quoted and noted. */
export function parseMessage(text: string): unknown {
  const { value, quoted } = parseQuoting(text, isData);
  const body = isObject(value) && (value.result ?? value.params);
  if (quoted.length > 0 && isObject(body)) {
    const noted = quoted.map(({ path, digits }) => ({ path: path.slice(1), digits }));
    body._meta = { ...(body._meta as object), [META_KEY]: noted };
  }
  return value;
}

/** What `parseMessage` quoted in a result, or in a request's parameters. */
export const quotedIn = ({ _meta }: { _meta?: Record<string, unknown> }): QuotedNumber[] =>
  _meta?.[META_KEY] === undefined ? [] : (z.array(Quoted).safeParse(_meta[META_KEY]).data ?? []);

/** The text of a message, with the numbers that were quoted in its result as their sender wrote them. */
export function withNumbersRestored(text: string): string {
  if (!text.includes(META_KEY)) return text;
  const message = JSON.parse(text);
  const quoted = quotedIn(message.result ?? {});
  if (quoted.length === 0) return text;
  delete message.result._meta[META_KEY];
  const mark = randomUUID();
  for (const { path, digits } of quoted) {
    const holder = valueAt(message.result, path.slice(0, -1)) as Record<string, unknown> | undefined;
    const key = String(path.at(-1));
    if (typeof holder === 'object' && holder?.[key] === digits) holder[key] = mark + digits;
  }
  return JSON.stringify(message).replace(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1');
}
