import { printParseErrorCode, visit } from 'jsonc-parser';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { describeInexact, inexactNumbersIn } from '../../../workflows/core/values/exact-json.js';
import { type Json, shorten } from '../../../workflows/core/values/json.js';
import { isNestedWithin } from '../../../workflows/core/values/nesting.js';

/** Room for the largest value with indentation and escapes. */
export const MAX_CHARACTERS = 4 * BOUNDS.valueBytes;
const TOO_LONG = `too long: the limit for one value is ${BOUNDS.valueBytes / 1024} KiB`;
const TOO_DEEP = `nested too deeply: the limit is ${BOUNDS.nesting} levels`;

/** `error` follows "The text is". `malformed` means that it is not JSON at all. */
export type Parsed = { value: Json } | { error: string; malformed?: true };

/** The first fault, where an editor would show it. V8 gives a place for some faults only, and counts from the start. */
function syntaxFault(text: string): string {
  let fault = 'not valid JSON';
  const onError = (code: number, offset: number, length: number, line: number, column: number): never => {
    const what = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
    const place = `${text.includes('\n') ? `line ${line + 1}, ` : ''}column ${column + 1}`;
    const found = length > 0 ? ` (found ${JSON.stringify(shorten(text.slice(offset, offset + length), 30))})` : '';
    fault += `: ${what.toLowerCase()} at ${place}${found}`;
    throw new SyntaxError(fault);
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // The walk ends at the first fault, or in nesting too deep to follow.
  }
  return fault;
}

export function parseJson(text: string): Parsed {
  if (text.length > MAX_CHARACTERS) return { error: TOO_LONG };
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch {
    return { error: syntaxFault(text), malformed: true };
  }
  if (!isNestedWithin(BOUNDS.nesting, value)) return { error: TOO_DEEP };
  const [inexact] = inexactNumbersIn(text);
  return inexact ? { error: `not exact: ${describeInexact(inexact)}` } : { value };
}
