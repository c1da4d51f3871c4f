import { existsSync } from 'node:fs';
import { CountersignError } from '../../../workflows/core/values/error.js';
import type { Json } from '../../../workflows/core/values/json.js';
import { MAX_CHARACTERS, parseJson } from './parse-json.js';
import { nameOf, textOf } from './read-text.js';

const QUOTING_HINT = ` Put double quotes around names and text, and single quotes around the whole: '{"name": "text"}'.`;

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
  const looksLikeLines = second !== undefined && 'value' in parseJson(first);
  const hint = inline && parsed.malformed ? QUOTING_HINT : looksLikeLines ? linesHint : '';
  throw new CountersignError('invalid_input', `${subject} is ${parsed.error}.${hint}`);
}
