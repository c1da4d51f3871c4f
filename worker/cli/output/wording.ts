import type { ServerOptions } from '../options.js';
import { paint, plain } from './terminal.js';

export const amount = (number: number): string => String(Number(number.toPrecision(4)));

export const names = (people: string[]): string => plain(people.join(', '));

const shellWord = (word: string): string =>
  /^[\w@%+:,./-][\w@%+=:,./~-]*$/.test(word) ? word : `'${plain(word).replaceAll("'", `'\\''`)}'`;

/** A command to paste. It starts as this one was started, and reaches the same server. */
export function commandLine(parts: string[], { address, namespace }: ServerOptions = {}): string {
  const server = [...(address ? ['--address', address] : []), ...(namespace ? ['--namespace', namespace] : [])];
  const program = process.env.npm_command ? 'npx countersign' : 'countersign';
  return paint('cyan', [program, ...[...parts, ...server].map(shellWord)].join(' '));
}
