import { stat } from 'node:fs/promises';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { parseJson } from './parse-json.js';
import { type Line, linesOf, nameOf, STANDARD_INPUT } from './read-text.js';

/** The first line decides whether this is JSON Lines at all. In an indented list, some later lines would parse. */
export async function* inputLines(source: string): AsyncGenerator<Line> {
  const refusal = (why: string): Error =>
    new CountersignError(
      'invalid_input',
      `Nothing was started from ${nameOf(source)}: ${why}. Give one whole JSON value on each line.`,
    );
  let first = true;
  for await (const numbered of linesOf(source)) {
    const parsed = first ? parseJson(numbered.text) : undefined;
    if (parsed && 'error' in parsed) throw refusal(`line ${numbered.line} is ${parsed.error}`);
    first = false;
    yield numbered;
  }
  if (first) throw refusal('it is empty');
}

/** A first pass gives the bar its length, and finds an unreadable file before anything starts. A pipe has only one pass. */
export async function countLines(source: string): Promise<number | undefined> {
  if (source === STANDARD_INPUT) return undefined;
  // Reading it names the fault.
  const file = await stat(source).catch(() => undefined);
  if (file?.isFIFO() || file?.isCharacterDevice() || file?.isSocket()) return undefined;
  let total = 0;
  for await (const _ of inputLines(source)) total += 1;
  return total;
}
