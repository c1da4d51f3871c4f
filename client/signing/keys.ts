/** Keys as people hand them over: files or their text, as JSON Web Keys or PEM. All are Ed25519. */

import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { CountersignError } from '../../workflows/core/values/error.js';
import { canonical } from '../../workflows/core/values/json.js';

const PUBLIC_KEYS = 'COUNTERSIGN_PUBLIC_KEYS';

const ONE_KEY = /\{[^{}]*\}|-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----/g;
/** What may stand between keys: the brackets of a list or of a JWK Set, and quotes that a shell left. */
const BETWEEN_KEYS = /^(?:[\s,[\]{}'"]|\\[nr]|keys"\s*:)*$/;
const KEY_TEXT = /^['"]?(?:[{[]|-----)/;

export const newKey = (): KeyObject => generateKeyPairSync('ed25519').privateKey;

export const publicPartOf = (key: KeyObject): KeyObject => (key.type === 'public' ? key : createPublicKey(key));

/** One line, which fits a variable as well as a file. */
export const textOfKey = (key: KeyObject): string => canonical(key.export({ format: 'jwk' }));

/** The thumbprint of RFC 7638, which is the same for both halves. */
export const idOfKey = (key: KeyObject): string =>
  createHash('sha256')
    .update(textOfKey(publicPartOf(key)))
    .digest('base64url');

function refuse(name: string, fault: string): never {
  throw new CountersignError('invalid_option', `${name} ${fault}`);
}

function parseKey(text: string): KeyObject {
  if (text.startsWith('{')) {
    const key = JSON.parse(text);
    return (key.d === undefined ? createPublicKey : createPrivateKey)({ key, format: 'jwk' });
  }
  // A variable often holds PEM on one line, with its breaks escaped or lost.
  const [, label = '', body = ''] = /^-----BEGIN ([A-Z ]+)-----([^-]*)/.exec(text) ?? [];
  const key = Buffer.from(body.replace(/\\[nr]|\s/g, ''), 'base64');
  return label.includes('PRIVATE')
    ? createPrivateKey({ key, format: 'der', type: 'pkcs8' })
    : createPublicKey({ key, format: 'der', type: 'spki' });
}

/** No message quotes the text, which may be a private key. */
function keysIn(name: string, text: string): KeyObject[] {
  try {
    const keys = (text.match(ONE_KEY) ?? []).map(parseKey);
    const isWhole = keys.length > 0 && BETWEEN_KEYS.test(text.replace(ONE_KEY, ''));
    if (isWhole && keys.every(({ asymmetricKeyType }) => asymmetricKeyType === 'ed25519')) return keys;
  } catch {}
  return refuse(name, 'must hold Ed25519 keys, as JSON Web Keys or unencrypted PEM. Make one with: countersign key');
}

function keysInFile(name: string, file: string): KeyObject[] {
  // What reads as base64 may be a bare secret.
  const named = /^[\w+/=-]{40,}$/.test(file) ? `${name} names a file that` : `${name} names ${file}, which`;
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return refuse(named, code === 'ENOENT' ? 'does not exist.' : `cannot be read (${code}).`);
  }
  // Windows PowerShell writes UTF-16, and marks it so.
  return keysIn(named, new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes));
}

/** @param given The text of keys, or files with commas between them. */
function readKeys(name: string, given: unknown): KeyObject[] {
  if (typeof given !== 'string') refuse(name, "must be a file's path or a key's text.");
  const text = given.trim();
  // A path may hold a comma, or begin as a key's text does.
  const path = [given, text].find(existsSync);
  if (path) return keysInFile(name, path);
  if (KEY_TEXT.test(text) || /-----|"d"/.test(text)) return keysIn(name, text);
  const files = text.split(/[,\n]/).flatMap((file) => file.trim() || []);
  // As from a variable that was meant to be filled in. Reading it as "no key" would switch the protection off.
  if (files.length === 0) refuse(name, "is empty. Give a file's path or a key's text, or leave it out.");
  return files.flatMap((file) => keysInFile(name, file));
}

export function readPrivateKey(name: string, given: string): KeyObject {
  const [key, ...more] = readKeys(name, given);
  return key?.type === 'private' && more.length === 0 ? key : refuse(name, 'must be one private key.');
}

/** The keys that are given, or else those of the variable. An empty list means none, whatever the variable says. */
export function readPublicKeys(option: string, given?: string[]): KeyObject[] {
  const [name, sources] = given === undefined ? [PUBLIC_KEYS, process.env[PUBLIC_KEYS] ?? []] : [option, given];
  const keys = [sources].flat().flatMap((source) => readKeys(name, source));
  if (keys.every(({ type }) => type === 'public')) return keys;
  return refuse(name, 'holds a private key, which only the inbox may have. Give its public half.');
}
