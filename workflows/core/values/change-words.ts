/** What changed in a value, in few words. A run stores them, so they rest on no library whose next version may differ. */

import { changesBetween } from './changes.js';
import { canonical, isObject, type Json, shorten } from './json.js';

const MOST_CHARACTERS = 60;
const CONTEXT_CHARACTERS = 20;

export const brief = (value: Json | undefined, absent = 'gone'): string =>
  shorten(JSON.stringify(value) ?? absent, MOST_CHARACTERS);

function sharedStart<Part>(one: Part[], other: Part[]): number {
  const differing = one.findIndex((part, index) => part !== other[index]);
  return differing < 0 ? one.length : differing;
}

function listChanges(before: Json[], after: Json[], path: string): string[] {
  if (before.length === after.length)
    return after.flatMap((item, index) => wordsFor(before[index], item, `${path}, item ${index + 1}`, ', '));
  const [old, fresh] = [before.map(canonical), after.map(canonical)];
  const start = sharedStart(old, fresh);
  const end = sharedStart(old.slice(start).reverse(), fresh.slice(start).reverse());
  return [
    ...before.slice(start, before.length - end).map((item) => `${path} lost ${brief(item)}`),
    ...after.slice(start, after.length - end).map((item) => `${path} gained ${brief(item)}`),
  ];
}

/** Long texts, from shortly before their first difference. */
function excerpts(before: string, after: string): string[] {
  const texts: [string[], string[]] = [[...before], [...after]];
  const start = sharedStart(...texts) - CONTEXT_CHARACTERS;
  const isLong = texts.some(({ length }) => length > MOST_CHARACTERS - 2);
  return texts.map((text) => (isLong && start > 0 ? ['…', ...text.slice(start)] : text).join(''));
}

export function wordsFor(before: Json | undefined, after: Json | undefined, path: string, joint = '.'): string[] {
  if (canonical(before) === canonical(after)) return [];
  if (Array.isArray(before) && Array.isArray(after)) return listChanges(before, after, path);
  if (isObject(before) && isObject(after)) {
    const keys = new Set(changesBetween(before, after).map(({ path: [key] }) => key as string));
    return [...keys].flatMap((key) => wordsFor(before[key], after[key], path + joint + key));
  }
  const [old, fresh] =
    typeof before === 'string' && typeof after === 'string' ? excerpts(before, after) : [before, after];
  return [`${path} is now ${brief(fresh)} (was ${brief(old, 'absent')})`];
}
