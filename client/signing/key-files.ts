import type { KeyObject } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { CountersignError } from '../../workflows/core/values/error.js';
import { newKey, readPrivateKey, textOfKey } from './keys.js';

/** It never writes over a file, and only its owner can read a private key. */
export function writeKey(file: string, key: KeyObject): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${textOfKey(key)}\n`, { flag: 'wx', mode: key.type === 'private' ? 0o600 : 0o644 });
  } catch (cause) {
    throw new CountersignError('invalid_option', `Cannot write ${file}: ${(cause as Error).message}`, { cause });
  }
}

/** The private key in this file, which is made if there is none. */
export function keptKey(name: string, file: string): KeyObject {
  if (!existsSync(file)) writeKey(file, newKey());
  return readPrivateKey(name, file);
}
