/** Stored ids and signatures rest on the canonical text, so it must stay what it was in 0.1.0. */

import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonical, isObject } from '../../../workflows/core/values/json.js';

const asReleased = (value) =>
  JSON.stringify(value, (_key, part) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );

const key = fc.oneof(
  fc.constantFrom('__proto__', 'constructor', 'toString', 'toJSON', '', '0', '9', '10', '-1', '01', '4294967295'),
  fc.string({ unit: 'binary', maxLength: 2 }),
);

test('the canonical text of any value is the released one', () => {
  const values = fc.anything({
    ...{ key, stringUnit: 'binary', maxDepth: 4, withBoxedValues: true, withDate: true, withMap: true },
    ...{ withNullPrototype: true, withSet: true, withSparseArray: true, withTypedArray: true },
  });
  const holds = fc.property(values, (value) => void expect(canonical(value)).toBe(asReleased(value)));
  fc.assert(holds, { seed: 1, numRuns: 1000 });
});

test('so is that of values which write themselves, or cannot be written', () => {
  const named = { toJSON: (name) => ({ z: name, a: 1, toJSON: () => 'twice' }) };
  const value = { b: [named, () => {}, Symbol('s')], a: named, c: Buffer.from('hi'), d() {} };
  expect([canonical(value), canonical(named)]).toEqual([asReleased(value), asReleased(named)]);
  expect(() => canonical({ cents: 1n })).toThrow(TypeError);
});

test("keys that are also the prototype's are kept where it is frozen, as it is for workflows", () => {
  const built = new URL('../../../dist/workflows/core/values/json.js', import.meta.url);
  const program = `import { canonical } from '${built}';
    Object.freeze(Object.prototype);
    process.stdout.write(canonical({ valueOf: 1, constructor: 2 }));`;
  const text = execFileSync(process.execPath, ['--input-type=module', '--eval', program], { encoding: 'utf8' });
  expect(text).toBe('{"constructor":2,"valueOf":1}');
});
