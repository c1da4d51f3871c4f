import { createReadStream, existsSync } from 'node:fs';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { type Json, shorten } from '../../../workflows/core/values/json.js';
import { MAX_CHARACTERS, parseJson } from './parse-json.js';

export { parseJson };

export const STANDARD_INPUT = '-';

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'you may not read it',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8',
};

export type Line = { line: number; text: string };

export const nameOf = (source: string): string => (source === STANDARD_INPUT ? 'standard input' : shorten(source, 200));

export async function* textOf(source: string): AsyncGenerator<string> {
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
  const hint =
    inline && parsed.malformed
      ? ` Put double quotes around names and text, and single quotes around the whole: '{"name": "text"}'.`
      : second !== undefined && 'value' in parseJson(first)
        ? linesHint
        : '';
  throw new CountersignError('invalid_input', `${subject} is ${parsed.error}.${hint}`);
}

/** The lines that are not blank. Of a line past the limit, only enough is kept for `parseJson` to refuse it. */
export async function* linesOf(source: string, mostCharacters = MAX_CHARACTERS): AsyncGenerator<Line> {
  let line = 0;
  let rest = '';
  for await (const part of textOf(source)) {
    // A carriage return at the very end waits for the line feed that may follow it.
    const texts = (rest + part).split(/\r?\n|\r(?!$)/);
    rest = (texts.pop() ?? '').slice(-mostCharacters - 1);
    for (const text of texts) {
      line += 1;
      if (text.length > mostCharacters || text.trim()) yield { line, text };
    }
  }
  if (rest.length > mostCharacters || rest.trim()) yield { line: line + 1, text: rest };
}
