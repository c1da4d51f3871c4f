import { hkdfSync } from 'node:crypto';
import { EncryptJWT, jwtDecrypt } from 'jose';

/** What was sealed for one purpose opens for no other. */
export type Purpose = 'session' | 'sign-in' | 'link';

export interface Seal {
  close(purpose: Purpose, value: object, lifeSeconds: number): Promise<string>;
  /** Nothing where the token is absent, forged or out of date. */
  open<Value>(purpose: Purpose, token: string | undefined): Promise<Value | undefined>;
}

/** Lets the browser hold the state, so that inboxes which share the secret need share nothing else. */
export function createSeal(secret: string): Seal {
  const key = new Uint8Array(hkdfSync('sha256', secret, '', 'countersign inbox', 32));
  return {
    close: (purpose, value, lifeSeconds) =>
      new EncryptJWT({ value })
        // A session holds the person's groups, which can be hundreds.
        .setProtectedHeader({ alg: 'dir', enc: 'A256GCM', ...(purpose === 'session' && { zip: 'DEF' }) })
        .setAudience(purpose)
        .setExpirationTime(`${lifeSeconds}s`)
        .encrypt(key),
    open: <Value>(purpose: Purpose, token = '') =>
      jwtDecrypt<{ value: Value }>(token, key, { audience: purpose, keyManagementAlgorithms: ['dir'] }).then(
        ({ payload }) => payload.value,
        () => undefined,
      ),
  };
}
