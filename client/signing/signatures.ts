/** Answers are signed as compact JWS with Ed25519, and a key is known by its JWK thumbprint. */

import { createHash } from 'node:crypto';
import {
  CompactSign,
  calculateJwkThumbprint,
  compactVerify,
  exportJWK,
  generateKeyPair,
  importJWK,
  type JWK,
} from 'jose';
import type { Digest, SignedAnswer, Verifier } from '../../workflows/core/approval/signed.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { canonical } from '../../workflows/core/values/json.js';

const ALGORITHM = 'EdDSA';
/** So that nothing else which the key has signed can pass as an answer. */
const TYPE = 'countersign-answer';

/** An Ed25519 key as a JSON Web Key. With `d`, it is private. */
export type Key = Pick<JWK, 'kty' | 'crv' | 'x' | 'd'>;

export type Signer = (answer: SignedAnswer) => Promise<string>;

export const digest: Digest = (value) => createHash('sha256').update(canonical(value)).digest('base64url');

export const publicPartOf = ({ kty, crv, x }: Key): Key => ({ kty, crv, x });

export async function newKey(): Promise<Key> {
  return exportJWK((await generateKeyPair(ALGORITHM, { extractable: true })).privateKey);
}

async function load(key: Key, isPrivate: boolean): Promise<[string, Awaited<ReturnType<typeof importJWK>>]> {
  try {
    if (key?.crv !== 'Ed25519') throw new Error('It is not an Ed25519 JSON Web Key.');
    if (isPrivate !== (key.d !== undefined)) throw new Error(`It is a ${isPrivate ? 'public' : 'private'} key.`);
    return [await calculateJwkThumbprint(key), await importJWK(key, ALGORITHM)];
  } catch (cause) {
    const use = isPrivate ? 'sign answers' : 'be given to whoever only verifies';
    throw new CountersignError('invalid_option', `This key cannot ${use}. ${(cause as Error).message}`, { cause });
  }
}

export async function signerOf(privateKey: Key): Promise<Signer> {
  const [kid, key] = await load(privateKey, true);
  return (answer) =>
    new CompactSign(Buffer.from(JSON.stringify(answer)))
      .setProtectedHeader({ alg: ALGORITHM, typ: TYPE, kid })
      .sign(key);
}

export async function verifierOf(publicKeys: Key[]): Promise<Verifier> {
  const keys = new Map(await Promise.all(publicKeys.map((key) => load(key, false))));
  const keyFor = ({
    kid = '',
    typ,
  }: {
    kid?: string;
    typ?: string;
  }): Promise<Awaited<ReturnType<typeof importJWK>>> => {
    const key = typ === TYPE && keys.get(kid);
    return key ? Promise.resolve(key) : Promise.reject(new Error('No known key has signed it.'));
  };
  return {
    digest,
    read: (signature) =>
      compactVerify(signature, keyFor, { algorithms: [ALGORITHM] }).then(
        ({ payload }) => JSON.parse(Buffer.from(payload).toString()),
        () => undefined,
      ),
  };
}
