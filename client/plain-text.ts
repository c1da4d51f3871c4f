import { HIDDEN } from '../workflows/core/record/wording.js';

const SHORT: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

const escaped = (character: string): string =>
  SHORT[character] ??
  character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');

/** Anyone's text as one line that cannot move the cursor, change colours, reorder itself or pose as another line. */
export const plain = (text: string): string => text.replace(HIDDEN, escaped);

/** JSON on one line. The escapes are JSON's own, so it is safe to print and parses to the same value. */
export const plainJson = (value: unknown): string => plain(JSON.stringify(value) ?? 'null');
