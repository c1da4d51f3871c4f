/** A file or standard input as UTF-8 text, in parts or in lines. */

import { createReadStream } from 'node:fs';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { shorten } from '../../../workflows/core/values/json.js';
import { MAX_CHARACTERS } from './parse-json.js';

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

/** The lines that are not blank. Of a line past the limit, only enough is kept for `parseJson` to refuse it. */
export async function* linesOf(source: string, mostCharacters = MAX_CHARACTERS): AsyncGenerator<Line> {
  let line = 0;
  function* numbered(text: string): Generator<Line> {
    line += 1;
    if (text.length > mostCharacters) yield { line, text };
    // Where files were joined, a byte-order mark can begin any line.
    else if (text.trim()) yield { line, text: text.replace(/^\ufeff+/, '') };
  }
  let rest = '';
  for await (const part of textOf(source)) {
    // A carriage return at the very end waits for the line feed that may follow it.
    const texts = (rest + part).split(/\r?\n|\r(?!$)/);
    rest = (texts.pop() ?? '').slice(-mostCharacters - 1);
    for (const text of texts) yield* numbered(text);
  }
  yield* numbered(rest);
}
