import { createReadStream, existsSync } from 'node:fs';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { type Json, shorten } from '../../../workflows/core/values/json.js';

export const STANDARD_INPUT = '-';

/** Room for the largest value with indentation and escapes. */
const MAX_CHARACTERS = 4 * BOUNDS.valueBytes;
const TOO_LONG = `too long: the limit for one value is ${BOUNDS.valueBytes / 1024} KiB`;

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'you may not read it',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8',
};

export type Line = { line: number; text: string };
export type Parsed = { value: Json } | { error: string };

export const nameOf = (source: string): string => (source === STANDARD_INPUT ? 'standard input' : shorten(source, 200));

async function* textOf(source: string): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for await (const bytes of source === STANDARD_INPUT ? process.stdin : createReadStream(source)) {
      yield decoder.decode(bytes, { stream: true });
    }
    yield decoder.decode();
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new CountersignError('invalid_input', `Cannot read ${nameOf(source)}: ${READ_FAULTS[code] ?? message}.`);
  }
}

/** V8 counts characters from the start, and quotes the text with its line ends. An editor shows lines and columns. */
function syntaxFault(message: string, text: string): string {
  return message
    .replace(/, (?:\.{3})?"(.*)"(?:\.{3})? is not valid JSON$/s, ' in "$1"')
    .replace(/(?: in JSON)? at position (\d+)(?: \(line .*)?$/, (_all, position: string) => {
      const lines = text.slice(0, Number(position)).split('\n');
      return ` at ${text.includes('\n') ? `line ${lines.length}, ` : ''}column ${(lines.at(-1)?.length ?? 0) + 1}`;
    })
    .replace(/\s+/g, ' ');
}

export function parseJson(text: string): Parsed {
  if (text.length > MAX_CHARACTERS) return { error: TOO_LONG };
  let rounded: string | undefined;
  try {
    // JSON.parse would quietly turn a long account number into its neighbour.
    const value = JSON.parse(text, (key, part: unknown) => {
      if (typeof part === 'number' && Math.abs(part) > Number.MAX_SAFE_INTEGER) rounded = key;
      return part;
    });
    if (rounded === undefined) return { value };
    return { error: `not exact: the number in "${rounded}" is too large. Put it in quotes` };
  } catch (error) {
    if (error instanceof RangeError) return { error: `nested too deeply: the limit is ${BOUNDS.nesting} levels` };
    return { error: `not valid JSON: ${syntaxFault((error as Error).message, text)}` };
  }
}

const isJsonText = (argument: string): boolean =>
  /^\s*([{["']|-?\d[\d.]*\s*$|(true|false|null)\s*$)/.test(argument) && !existsSync(argument);

/** One value, from JSON text, a file or standard input. `linesHint` is added where the text looks like JSON Lines. */
export async function readJson(argument: string, linesHint = ''): Promise<Json> {
  const inline = isJsonText(argument);
  let text = inline ? argument : '';
  if (!inline) {
    for await (const part of textOf(argument)) {
      text += part;
      if (text.length > MAX_CHARACTERS) break;
    }
  }
  const subject = inline ? 'The text given' : `The text in ${nameOf(argument)}`;
  if (text.trim() === '') throw new CountersignError('invalid_input', `${subject} is empty. Give one JSON value.`);
  const parsed = parseJson(text.trimEnd());
  if ('value' in parsed) return parsed.value;
  const [first = '', second] = text.trim().split('\n', 2);
  const hint = inline
    ? ` Put double quotes around names and text, and single quotes around the whole: '{"name": "text"}'.`
    : second !== undefined && 'value' in parseJson(first)
      ? linesHint
      : '';
  throw new CountersignError(
    'invalid_input',
    `${subject} is ${parsed.error}.${parsed.error.startsWith('not exact') ? '' : hint}`,
  );
}

/** The lines that are not blank. Of a line past the limit, only enough is kept for `parseJson` to refuse it. */
export async function* linesOf(source: string): AsyncGenerator<Line> {
  let line = 0;
  let rest = '';
  for await (const part of textOf(source)) {
    // A carriage return at the very end waits for the line feed that may follow it.
    const texts = (rest + part).split(/\r?\n|\r(?!$)/);
    rest = (texts.pop() ?? '').slice(-MAX_CHARACTERS - 1);
    for (const text of texts) {
      line += 1;
      if (text.length > MAX_CHARACTERS || text.trim()) yield { line, text };
    }
  }
  if (rest.length > MAX_CHARACTERS || rest.trim()) yield { line: line + 1, text: rest };
}
