import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageOf } from '../../activities/secrets.js';

const caused = (message, cause) => new Error(message, { cause });
const NONE = 'An error with no message.';

test('Promise.any keeps the reasons of its promises', async () => {
  const failures = ['disk full', 'disk full', 'read-only'].map((reason) => Promise.reject(new Error(reason)));
  expect(await Promise.any(failures).catch(messageOf)).toBe('All promises were rejected: disk full; read-only');
});

const circular = new Error('again');
circular.cause = caused('and again', circular);
const endless = () => Object.defineProperty(new Error('deeper'), 'cause', { get: endless });
const { proxy: revoked, revoke } = Proxy.revocable({}, {});
revoke();

test.each([
  ['nested causes', () => caused('save', caused('write', new Error('disk full'))), 'save: write: disk full'],
  ['a cause that is quoted already', () => caused('save: disk full', new Error('disk full')), 'save: disk full'],
  ['a wrapper that repeats its cause', () => caused('write', caused('write', 'disk full')), 'write: disk full'],
  [
    'a failed fetch',
    () => caused('fetch failed', new AggregateError([new Error('refused ::1'), new Error('refused 127.0.0.1')])),
    'fetch failed: refused ::1; refused 127.0.0.1',
  ],
  ['a secret in a cause', () => caused('a', caused('b', new Error('GET /?token=abc'))), 'a: b: GET /?token=[hidden]'],
  ["an API's reply", () => ({ error: { message: 'No funds' }, request: { card: '4242' } }), 'No funds'],
  ['an error from another realm', () => runInNewContext('new Error("elsewhere")'), 'elsewhere'],
  [
    'an error that a disposal hid',
    () => ({ message: 'Suppressed', error: 'closed', suppressed: new Error('disk full') }),
    'Suppressed: closed; disk full',
  ],
  ['a settled promise', () => ({ status: 'rejected', reason: new Error('disk full') }), 'disk full'],
  ['a list of messages', () => ({ statusCode: 400, message: ['No amount', 'No order'] }), 'No amount; No order'],
  ['a code alone', () => ({ code: 'ENOSPC' }), 'ENOSPC'],
  ['an empty message', () => new TypeError(), 'TypeError'],
  ['a message that is no text', () => Object.assign(new Error(), { message: {} }), 'Error'],
  ['a circle of causes', () => circular, 'again: and again'],
  ['causes without end', endless, 'deeper'],
  ['half an emoji', () => new Error('cut 😀'.slice(0, -1)), 'cut \ufffd'],
  ['a list', () => ['too late', 'too much'], 'too late,too much'],
  ['a symbol', () => Symbol('odd'), 'Symbol(odd)'],
  ['undefined', () => undefined, 'undefined'],
  ['an object with no prototype', () => Object.create(null), NONE],
  ['a revoked proxy', () => revoked, NONE],
])('the message of %s', (_name, thrown, expected) => {
  expect(messageOf(thrown())).toBe(expected);
});

test('whatever is thrown, the message is short and well-formed text', () => {
  const text = fc.string({ unit: fc.constantFrom('\ud83d', '\ude00', '😀', 'a'), maxLength: 1200, size: 'max' });
  const odd = fc.anything({ withBigInt: true, withNullPrototype: true, withBoxedValues: true, withSparseArray: true });
  const error = fc.record({ message: fc.oneof(text, odd), cause: fc.oneof(text, odd), errors: odd });
  fc.assert(
    fc.property(fc.oneof(text, odd, error), (thrown) => {
      const message = messageOf(thrown);
      return message.length > 0 && message.length <= 1000 && message.isWellFormed();
    }),
    { seed: 1, numRuns: 300 },
  );
});
