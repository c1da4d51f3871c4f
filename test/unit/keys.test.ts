import { generateKeyPairSync } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { calculateJwkThumbprint } from 'jose';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { idOfKey, newKey, publicPartOf, readPrivateKey, readPublicKeys, textOfKey } from '../../client/signing/keys.js';
import { countersign } from '../cli/command.js';

const folder = mkdtempSync(join(tmpdir(), 'countersign-keys-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

const secret = newKey();
const keys = [secret, newKey()].map(publicPartOf);
const jwks = keys.map((key) => key.export({ format: 'jwk' }));
const pems = keys.map((key) => key.export({ format: 'pem', type: 'spki' }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test.each([
  ['lines of JSON', keys.map(textOfKey).join('\r\n')],
  ['a JWK Set', JSON.stringify({ keys: jwks.map((jwk) => ({ ...jwk, key_ops: ['verify'] })) }, null, 2)],
  ['a list in quotes', `'${JSON.stringify(jwks)}'`],
  ['PEM', pems.join('')],
  ['PEM with escaped line breaks', pems.join('').replaceAll('\n', '\\n')],
  ['files', ` ${file('a.pub', `\ufeff${pems[0]}`)} , ${file('b.pub', Buffer.from(`\ufeff${pems[1]}`, 'utf16le'))},`],
])('public keys are read from %s', async (_form, text) => {
  vi.stubEnv('COUNTERSIGN_PUBLIC_KEYS', text);
  expect(readPublicKeys('keys').map(idOfKey)).toEqual(
    await Promise.all(jwks.map((jwk) => calculateJwkThumbprint(jwk))),
  );
  expect(readPublicKeys('keys', [])).toEqual([]);
});

const { d } = secret.export({ format: 'jwk' });

test.each(
  [
    [' ', /is empty/],
    [file('empty.pub', ''), /empty.pub, which must hold Ed25519 keys/],
    ['absent.pub', /absent.pub, which does not exist/],
    [`${textOfKey(keys[0])}\n${textOfKey(keys[1]).slice(0, 40)}`, /must hold Ed25519/],
    [textOfKey(generateKeyPairSync('ec', { namedCurve: 'P-256' }).publicKey), /must hold Ed25519/],
    [textOfKey(secret), /private key, which only the inbox may have/],
    [textOfKey(secret).replaceAll('"', ''), /must hold Ed25519/],
    [d, /names a file that does not exist/],
  ].map(([text, message]) => [message, text]),
)('what is no public key is refused, and no secret is quoted: %s', (message, text) => {
  expect(() => readPublicKeys('keys', [text])).toThrow(message);
  expect(() => readPublicKeys('keys', [text])).not.toThrow(d);
});

test('the inbox takes one private key, as OpenSSL writes it too', () => {
  expect(readPrivateKey('key', secret.export({ format: 'pem', type: 'pkcs8' })).equals(secret)).toBe(true);
  expect(() => readPrivateKey('key', pems[0])).toThrow('must be one private key');
});

test('the command makes a key that only its owner reads, and never replaces either half', async () => {
  const key = (...args) => countersign(['key', ...args], { cwd: folder });
  const [made, publicFile] = [join(folder, 'countersign.key'), join(folder, 'countersign.pub')];
  const { stdout } = await key();
  const text = readFileSync(made, 'utf8');
  expect([statSync(made).mode & 0o777, stdout.includes(JSON.parse(text).d)]).toEqual([0o600, false]);
  expect(readPublicKeys('keys', [publicFile]).map(idOfKey)).toEqual([idOfKey(readPrivateKey('key', made))]);
  const codes = [(await key()).code, (await key('next.key', '--public', publicFile)).code];
  expect([codes, readFileSync(made, 'utf8')]).toEqual([[0, 2], text]);
});

test.each(['Acme, Inc/inbox', '[prod]'])('a key is made and read at the path %s', async (name) => {
  const { id } = JSON.parse((await countersign(['key', `${name}.key`, '--json'], { cwd: folder })).stdout);
  expect(readPublicKeys('keys', [`${join(folder, name)}.pub `]).map(idOfKey)).toEqual([id]);
});

test('the command writes no private key under the name of a public one', async () => {
  const { code, stderr } = await countersign(['key', 'team.pub'], { cwd: folder });
  expect([code, stderr, existsSync(join(folder, 'team.pub'))]).toEqual([2, expect.stringContaining('private'), false]);
});
