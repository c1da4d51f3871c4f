/**
 * How a gateway learns the public key of `countersign dev`: from a file of its user, named after the server's port.
 * Never from Temporal, where anyone could put another, and a second `dev` has another port and another key.
 */

import type { KeyObject } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { writeKey } from './key-files.js';
import { publicPartOf } from './keys.js';

function fileFor(address: string): string | undefined {
  const port = /^(?:127\.0\.0\.1|localhost):(\d+)$/i.exec(address)?.[1];
  return port && join(homedir(), '.config', 'countersign', `dev-${port}.pub`);
}

/** Returns the function that takes it back. */
export function announceDevKey(address: string, key: KeyObject): () => Promise<void> {
  const file = fileFor(address) as string;
  rmSync(file, { force: true });
  writeKey(file, publicPartOf(key));
  return async () => rmSync(file, { force: true });
}

/** The key's text, while `dev` runs at this address. */
export function devKeyAt(address: string): string | undefined {
  const file = fileFor(address);
  return file && existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}
