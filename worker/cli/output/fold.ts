import { stripVTControlCharacters } from 'node:util';

/** Lines that go to a file or a pipe stay whole. */
export const terminalWidth = (): number => (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;

const widthOf = (text: string): number => stripVTControlCharacters(text).length;

/** Breaks a line between words, and indents the rest so that it cannot be taken for a line of its own. */
export function fold(line: string, width = terminalWidth()): string[] {
  if (widthOf(line) <= width) return [line];
  const indent = /^ */.exec(line)?.[0] ?? '';
  const [first, ...words] = line.trim().split(/ +/);
  const lines = [indent + first];
  for (const word of words) {
    const joined = `${lines.at(-1)} ${word}`;
    if (widthOf(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(`${indent}    ${word}`);
  }
  return lines;
}
