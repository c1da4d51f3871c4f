import type { ServerOptions } from '../options.js';
import { paint, plain } from './terminal.js';

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** `exceeded_max_retries` as `exceeded max retries`. */
export const words = (code: string): string => code.replaceAll('_', ' ');

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))} s`;
  if (ms < 120_000) return `${Math.round(ms / 1000)} s`;
  if (ms < 7_200_000) return `${Math.round(ms / 60_000)} min`;
  if (ms < 172_800_000) return `${Math.round(ms / 3_600_000)} h`;
  return `${Math.round(ms / 86_400_000)} days`;
}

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
