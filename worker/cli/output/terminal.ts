import { styleText } from 'node:util';
import type { Tone } from '../../../workflows/core/record/wording.js';

export { plain, plainJson } from '../../../client/plain-text.js';

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** No colour where standard output is not a terminal, or `NO_COLOR` is set. */
export const paint = (style: Style, text: string): string => styleText(style, text, { stream: process.stdout });

const COLOURS: Partial<Record<Tone, Style>> = { good: 'green', bad: 'red', warn: 'yellow' };

export const toned = (tone: Tone, text: string): string => (COLOURS[tone] ? paint(COLOURS[tone], text) : text);

/** Other people's text goes through `plain` first. */
export function print(...lines: string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** For what is not the command's result: progress, hints and faults. */
export function tell(...lines: string[]): void {
  if (lines.length > 0) process.stderr.write(`${lines.join('\n')}\n`);
}
