import fc from 'fast-check';
import { expect, test } from 'vitest';
import { differencesBetween, passagesBetween } from '../../client/inbox/web/values/differences.js';
import { wordsFor } from '../../workflows/core/values/change-words.js';
import { canonical } from '../../workflows/core/values/json.js';

const line = (sku, qty = 1) => ({ sku, qty });
const side = (given) => (given ? `${given.path.join('.')}=${JSON.stringify(given.value)}` : 'none');
const told = (before, after) =>
  differencesBetween(before, after).map((one) => `${side(one.before)} ${side(one.after)}`);

test.each([
  ['a field of an item', [line('a'), line('b', 2)], [line('a'), line('b')], ['1.qty=2 1.qty=1']],
  ['an item at the front', [line('b')], [line('a'), line('b')], ['none 0={"sku":"a","qty":1}']],
  [
    'an item that goes while its neighbour changes',
    [line('a'), line('b', 2), line('c')],
    [line('b', 3), line('c')],
    ['0={"sku":"a","qty":1} none', '1.qty=2 0.qty=3'],
  ],
  ['a field that becomes null', { a: 1, b: 1 }, { b: null }, ['a=1 none', 'b=1 b=null']],
  ['nothing in a new order of keys', { a: 1, b: 2 }, { b: 2, a: 1 }, []],
])('differences name %s', (_, before, after, expected) => {
  expect(told(before, after)).toEqual(expected);
});

test('a list with too many edits to line up is compared by position', () => {
  const lines = (qty) => Array.from({ length: 3000 }, (_, index) => line(`s${index}`, qty));
  const found = told(lines(1), lines(2));
  expect([found.length, found.at(-1)]).toEqual([3000, '2999.qty=1 2999.qty=2']);
});

test('taking out what was removed and what was added leaves the same list, so no change is hidden', () => {
  const lists = fc.array(fc.nat(4), { maxLength: 12 });
  fc.assert(
    fc.property(lists, lists, (before, after) => {
      const found = differencesBetween(before, after);
      const rest = (list, name) => list.filter((_, index) => !found.some((one) => one[name]?.path[0] === index));
      expect(rest(before, 'before')).toEqual(rest(after, 'after'));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('any two values that differ have a difference, on a page and in words', () => {
  const values = fc.jsonValue({ maxDepth: 3 });
  fc.assert(
    fc.property(values, values, (before, after) => {
      const differ = canonical(before) !== canonical(after);
      expect([told(before, after).length > 0, wordsFor(before, after, 'x').length > 0]).toEqual([differ, differ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('passages make up both texts, to the last space', () => {
  const texts = fc
    .array(fc.constantFrom('pay', '1,200.50', ' ', '  ', '\n', '退', '款', '😀'))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(texts, texts, (before, after) => {
      const without = (kind) => passagesBetween(before, after).flatMap(({ text, is }) => (is === kind ? [] : text));
      expect([without('added').join(''), without('removed').join('')]).toEqual([before, after]);
    }),
    { seed: 1 },
  );
});

test.each([
  [{ paid: 500 }, { paid: 400 }, ['order.paid is now 400 (was 500)']],
  [
    { lines: [line('a'), line('b', 2)] },
    { lines: [line('a'), line('b')] },
    ['order.lines, item 2, qty is now 1 (was 2)'],
  ],
  [{ tags: ['a', 'b', 'c'] }, { tags: ['a', 'c'] }, ['order.tags lost "b"']],
  [{ tags: ['a'] }, { tags: ['a', 'a'] }, ['order.tags gained "a"']],
  [
    { note: `${'word '.repeat(80)}pay 100.` },
    { note: `${'word '.repeat(80)}pay 900.` },
    ['order.note is now "… word word word pay 900." (was "… word word word pay 100.")'],
  ],
])("a lapse's reason reaches the change (%#)", (before, after, words) => {
  expect(wordsFor(before, after, 'order')).toEqual(words);
});
