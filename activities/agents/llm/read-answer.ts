/** Finds the JSON in what a model wrote. It takes wrapping off, and never completes or guesses a value. */

import { describeInexact, inexactNumbersIn } from '../../../workflows/core/values/exact-json.js';
import type { Json } from '../../../workflows/core/values/json.js';
import { TaskError } from '../../definitions/errors.js';

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|$)/.source;
const COMMENT = /\/\/[^\n]*|\/\*.*?(?:\*\/|$)/.source;
/** Reasoning models served by Ollama or vLLM think aloud first, and some templates leave out the opening tag. */
const THOUGHTS =
  /^(?:[<[](think|thinking|thought|reasoning)[>\]].*?(?:[<[]\/\1[>\]]|$)|(?![{[`]).*?<\/think(?:ing)?>(?=\s*[{`\n]))/is;
const WHOLLY_FENCED = /^```(?:json\w*|js|javascript)?(.*)```$/is;
const OPEN_FENCE = /```\w*\s*$/;

const invalid = (fault: string): TaskError => new TaskError(`The model's answer ${fault}.`, { kind: 'invalid_output' });

/** The text as valid JSON, if all that it has wrong is comments, trailing commas, or line ends or `\'` in strings. */
function tidied(text: string): string | undefined {
  const escaped = (string: string): string =>
    string
      .replace(/\\./gs, (pair) => (pair === "\\'" ? "'" : pair))
      .replace(/[\n\r\t]/g, (space) => JSON.stringify(space).slice(1, -1));
  const json = text
    .replace(new RegExp(`(${STRING})|${COMMENT}`, 'gs'), (_all, string?: string) => (string ? escaped(string) : ' '))
    .replace(new RegExp(`(${STRING})|,(?=\\s*[}\\]])`, 'gs'), '$1');
  try {
    JSON.parse(json);
    return json;
  } catch {
    return undefined;
  }
}

/** Where the object or list that opens at `start` closes. */
function endOf(text: string, start: number): number {
  const token = new RegExp(`${STRING}|${COMMENT}|[{}[\\]]`, 'gs');
  token.lastIndex = start;
  let depth = 0;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === '{' || found[0] === '[') depth++;
    if ((found[0] === '}' || found[0] === ']') && --depth === 0) return token.lastIndex;
  }
  throw invalid('is truncated');
}

/** The one value that stands among words. One in a Markdown fence comes before any that a sentence quotes. */
function amongWords(text: string): string {
  // Not "[1]" or "{name}". But an object of any style, so that a part of one is never taken for the whole.
  const opening = /\{\s*(?:["'}/]|[\w$]+\s*:)|\[\s*[{["]/g;
  const [all, fenced] = [new Set<string>(), new Set<string>()];
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    opening.lastIndex = endOf(text, found.index);
    const part = text.slice(found.index, opening.lastIndex);
    all.add(part);
    if (OPEN_FENCE.test(text.slice(Math.max(0, found.index - 40), found.index))) fenced.add(part);
  }
  const [only, another] = fenced.size > 0 ? fenced : all;
  if (another) throw invalid('holds more than one JSON value');
  const json = only && tidied(only);
  if (!json) throw invalid('is not JSON');
  return json;
}

export function readAnswer(written: string): Json {
  const text = written.trim();
  const said = text.replace(THOUGHTS, '').trim();
  const json = tidied(text) ?? tidied(WHOLLY_FENCED.exec(said)?.[1] ?? said) ?? amongWords(said);
  const [inexact] = inexactNumbersIn(json);
  if (inexact) throw invalid(`is refused: ${describeInexact(inexact)}`);
  return JSON.parse(json);
}
