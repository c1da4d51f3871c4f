/** A worker names its keys in the identity that it polls under, so that Temporal can say who counts what. */

import type { KeyObject } from 'node:crypto';
import { hostname } from 'node:os';
import { idOfKey } from './keys.js';

/** Enough to tell a team's keys apart. */
export const shortIdOf = (key: KeyObject): string => idOfKey(key).slice(0, 8);

/** `mark` names its jobs on a shared queue. */
export function identityWith(keys: KeyObject[], mark = ''): string {
  const ids = [...new Set(keys.map(shortIdOf))].sort();
  // Temporal on Postgres takes 255 bytes.
  return `${process.pid}@${hostname().slice(0, 100 - mark.length)}${mark}${ids.length > 0 ? ` keys:${ids.slice(0, 12)}` : ''}`;
}

export const keyIdsIn = (identity: string): string[] => / keys:(\S+)$/.exec(identity)?.[1]?.split(',') ?? [];
