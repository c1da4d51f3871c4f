/** Answers are signed as compact JWS with Ed25519, and a key is known by its JWK thumbprint. */

import { createHash, type KeyObject } from 'node:crypto';
import { type CompactJWSHeaderParameters, CompactSign, compactVerify } from 'jose';
import {
  type Digest,
  type Place,
  payloadOf,
  type Shown,
  type Signable,
  type Verifier,
} from '../../workflows/core/approval/signed.js';
import { canonical } from '../../workflows/core/values/json.js';
import { idOfKey } from './keys.js';

const ALGORITHM = 'EdDSA';
/** So that nothing else which the key has signed can pass as an answer. */
const TYPE = 'countersign-answer';

/** Signs an answer as given now. */
export type Signer = (place: Place, answer: Signable, shown: Shown) => Promise<string>;

export const digest: Digest = (value) => createHash('sha256').update(canonical(value)).digest('base64url');

export function signerOf(privateKey: KeyObject): Signer {
  const header = { alg: ALGORITHM, typ: TYPE, kid: idOfKey(privateKey) };
  return (place, answer, shown) =>
    new CompactSign(Buffer.from(JSON.stringify(payloadOf(place, answer, shown, new Date().toISOString(), digest))))
      .setProtectedHeader(header)
      .sign(privateKey);
}

export function verifierOf(publicKeys: KeyObject[]): Verifier {
  const keys = new Map(publicKeys.map((key) => [idOfKey(key), key]));
  function keyFor({ kid = '', typ }: CompactJWSHeaderParameters): KeyObject {
    const key = typ === TYPE && keys.get(kid);
    if (key) return key;
    throw new Error('No known key has signed it.');
  }
  return {
    digest,
    read: (signature) =>
      compactVerify(signature, keyFor, { algorithms: [ALGORITHM] }).then(
        ({ payload }) => JSON.parse(Buffer.from(payload).toString()),
        () => undefined,
      ),
  };
}
