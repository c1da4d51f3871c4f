/** Reads the examples' data files, and names the place of whatever is wrong with them. */

import { readFileSync } from 'node:fs';
import { z } from 'zod';

export function at<Value>(place: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    const message = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new Error(`${place}: ${message.split('\n').slice(0, 6).join(' ')}`);
  }
}

export const textOf = (file: string): string => new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));

/** One JSON value on each line that is not blank. */
export function readLines<Value>(file: string, parse: (value: unknown) => Value): Value[] {
  const lines = at(file, () => textOf(file)).split(/\r\n?|\n/);
  return lines.flatMap((line, index) =>
    line.trim() ? [at(`${file}, line ${index + 1}`, () => parse(JSON.parse(line)))] : [],
  );
}
