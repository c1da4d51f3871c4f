import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inexactNumbersIn, parseExactJson } from '../../workflows/core/values/exact-json.js';

test.each([
  '9007199254740993',
  '-9007199254740993',
  '9007199254740992',
  '9007199254740993.0',
  '9.007199254740993e15',
  '123456789012345678901234567890',
  '99999999999999.99',
  '1.000000000000000001',
  '1e400',
  '1e-400',
])('%s is refused with its field', (digits) => {
  expect(() => parseExactJson(`{"a": "x", "rows": [{}, [1], {"b": 1, "i\\u0064": ${digits}}]}`)).toThrow(
    `the number ${digits} in "rows.2.id" cannot be kept exactly`,
  );
});

test.each([
  '9007199254740991',
  '-0',
  '0.0e9',
  '19.90',
  '1.500000000000000000000',
  '0.30000000000000004',
  '1E3',
  '0.0000001',
  '6.022e23',
  '"9007199254740993"',
  '{"9007199254740993": "\\\\", "a\\"": "\\" 9007199254740993"}',
])('%s is read as JSON.parse reads it', (text) => {
  expect(parseExactJson(text)).toEqual(JSON.parse(text));
});

test('a long number is found wherever it stands, and nothing else is', () => {
  const around = fc.jsonValue().filter((value) => !/\d{16}|e\+/.test(JSON.stringify(value)));
  const long = fc.bigInt({ min: 2n ** 53n, max: 2n ** 90n }).map(String);
  fc.assert(
    fc.property(fc.array(around), fc.string(), long, (before, key, digits) => {
      const items = [...before.map((value) => JSON.stringify(value, null, 1)), `{${JSON.stringify(key)}: ${digits}}`];
      const text = `[${items.join(',')}]`;
      const offset = text.lastIndexOf(digits);
      expect([...inexactNumbersIn(text)]).toEqual([{ path: [before.length, key], digits, offset }]);
    }),
    { seed: 1 },
  );
});

test('long strings, long numbers and deep lists do not overflow', () => {
  expect(parseExactJson(JSON.stringify('"\n'.repeat(1e6)))).toHaveLength(2e6);
  expect(() => parseExactJson(`0.1${'0'.repeat(1e6)}1`)).toThrow(/^the number 0\.10{76}… cannot/);
  const deep = `${'['.repeat(1e4)}9007199254740993${']'.repeat(1e4)}`;
  expect(() => parseExactJson(deep)).toThrow('cannot be kept exactly');
});
