/** What differs between two values: by field, by list item and by word. */

import { diffArrays } from 'diff';
import { canonical, isObject, type Json } from '../../../../workflows/core/values/json.js';
import type { Path } from '../../../../workflows/core/values/money.js';

export interface Side {
  path: Path;
  value: Json;
}

/** One side is absent where something was added or removed. Their paths differ where an item has moved along its list. */
export interface Difference {
  before?: Side;
  after?: Side;
}

/** Lining up more edits than this would hold up the page. Such values are compared by position, or as wholes. */
const BOUNDED = { maxEditLength: 400 };

const itemsOf = ({ path }: Side, list: Json[]): Side[] =>
  list.map((value, index) => ({ path: [...path, index], value }));

const fieldOf = ({ path, value }: Side, key: string): Side | undefined =>
  isObject(value) && Object.hasOwn(value, key) ? { path: [...path, key], value: value[key] as Json } : undefined;

const byPosition = (before: Side[], after: Side[]): Difference[] =>
  (before.length > after.length ? before : after).map((_, index) => ({ before: before[index], after: after[index] }));

/** Pairs the items that have the same key, and leaves each stretch between them to `pairRest`. */
function lineUp(before: Side[], after: Side[], keyOf: (side: Side) => string, pairRest = byPosition): Difference[] {
  const runs = diffArrays(before.map(keyOf), after.map(keyOf), BOUNDED);
  if (!runs) return pairRest(before, after);
  const pairs: Difference[][] = [];
  let [old, fresh, lost, gained] = [0, 0, 0, 0];
  for (const { added, removed, count } of [...runs, { added: false, removed: false, count: 0 }]) {
    if (removed) lost += count;
    else if (added) gained += count;
    else {
      pairs.push(pairRest(before.slice(old, old + lost), after.slice(fresh, fresh + gained)));
      [old, fresh, lost, gained] = [old + lost + count, fresh + gained + count, 0, 0];
      pairs.push(byPosition(before.slice(old - count, old), after.slice(fresh - count, fresh)));
    }
  }
  return pairs.flat();
}

/** Among items that changed, those with the same first field are taken for one, since that is usually its id. */
function pairChanged(before: Side[], after: Side[]): Difference[] {
  const firstField = ({ value }: Side): string =>
    canonical(isObject(value) ? Object.entries(value).slice(0, 1) : value);
  return lineUp(before, after, firstField);
}

function within({ before, after }: Difference): Difference[] {
  if (!before || !after) return [{ before, after }];
  const [old, fresh] = [before.value, after.value];
  if (canonical(old) === canonical(fresh)) return [];
  if (Array.isArray(old) && Array.isArray(fresh)) {
    return lineUp(itemsOf(before, old), itemsOf(after, fresh), ({ value }) => canonical(value), pairChanged).flatMap(
      within,
    );
  }
  if (!isObject(old) || !isObject(fresh)) return [{ before, after }];
  const keys = new Set([...Object.keys(old), ...Object.keys(fresh)]);
  return [...keys].flatMap((key) => within({ before: fieldOf(before, key), after: fieldOf(after, key) }));
}

export const differencesBetween = (before: Json, after: Json): Difference[] =>
  within({ before: { path: [], value: before }, after: { path: [], value: after } });

export interface Passage {
  text: string;
  is: 'kept' | 'removed' | 'added';
}

/** A word runs to the next space, so that 1,200.50 changes as one. In scripts without spaces, each letter is a word. */
const SPACELESS = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
const WORD = new RegExp(`\\s+|[${SPACELESS}]|[^\\s${SPACELESS}]+`, 'gu');

export function passagesBetween(before: string, after: string): Passage[] {
  const runs = diffArrays<string>(before.match(WORD) ?? [], after.match(WORD) ?? [], BOUNDED);
  if (!runs) {
    return [
      { text: before, is: 'removed' },
      { text: after, is: 'added' },
    ];
  }
  return runs.map(({ value, added, removed }) => ({
    text: value.join(''),
    is: added ? 'added' : removed ? 'removed' : 'kept',
  }));
}
