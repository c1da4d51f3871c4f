/** What workers ask of the keepers, the long-lived workflows that hold locks and totals. Their histories store all this. */

import { shortHash } from '../values/hash.js';

export const KEEPERS = {
  queue: 'countersign-keepers',
  update: 'countersign.keep',
  /** Held locks and totals, for people. */
  report: 'countersign.report',
  /** All that a keeper knows, for the one that follows it if it is terminated. */
  books: 'countersign.books',
} as const;

/** Names are spread over the keepers by this number, so it can never change. */
const KEEPER_COUNT = 16;

export const KEEPER_IDS = Array.from({ length: KEEPER_COUNT }, (_, index) => `countersign-keeper:${index}`);

const keeperOf = (name: string): string =>
  KEEPER_IDS[Number.parseInt(shortHash(name).slice(-6), 36) % KEEPER_COUNT] as string;

/** Locks of one kind, such as `order:…`, share a keeper, so that busy runs share their calls to it. */
export const keeperOfLock = (lock: string): string => keeperOf(lock.split(':', 1)[0] as string);

/** Totals are spread by `by` too, since they are what makes a keeper large. */
export const keeperOfTotal = (limit: string, by = ''): string => keeperOf(`${limit}\n${by}`);

/**
 * A lock's name, or a value of `by`. Workers with different codecs share the keepers, so a keeper compares hashes, and
 * keeps the name only as its sender's codec has sealed it.
 */
export interface Sealed {
  id: string;
  label: string;
}

/** A limit, as one job defines it. */
export interface LimitRule {
  /** Its shared name, or `JOB/KEY`. */
  limit: string;
  job: string;
  max: number;
  perMs: number;
  /** It counts runs, since it has no `amount`. */
  countsRuns: boolean;
  hasBy: boolean;
  /** It covers only what the policy lets through. */
  onlyAuto: boolean;
}

export interface Sender {
  runId: string;
  /** When the server scheduled the activity that asks. Whatever an earlier activity still asks afterwards is ignored. */
  sinceMs: number;
}

export interface Reservation {
  rule: LimitRule;
  by: Sealed;
  amount: number;
  /** The longest that the action may take. Until it is settled, it counts as if it had happened then. */
  lastsMs: number;
  /** The action may have happened already, so it counts whether or not there is room. */
  regardless: boolean;
}

/** Each call can be made twice with one effect. */
export type KeeperCall =
  | { do: 'define'; rule: LimitRule }
  | (Sender &
      (
        | { do: 'lock'; lock: Sealed }
        | ({ do: 'reserve' } & Reservation)
        | { do: 'unlock' }
        | { do: 'finish'; spent: boolean }
      ));

export type KeeperReply =
  | { is: 'ok' }
  | { is: 'held'; by: string }
  /** No `roomAtMs` means that the amount alone is over the limit. */
  | { is: 'over'; total: number; roomAtMs?: number }
  | { is: 'conflict'; with: LimitRule }
  | { is: 'full' }
  | { is: 'superseded' };

/** What a run's record says should become of its locks and reservations. */
export type ClaimFate = 'keep' | 'unlock' | 'spent' | 'unspent';

export interface KeeperReport {
  locks: { label: string; runId: string; sinceMs: number; waiting: number }[];
  totals: { rule: LimitRule; label: string; total: number }[];
}

export interface ReportQuestion {
  /** The keeper's own clock stands still between calls. */
  nowMs: number;
  /** Only these locks, by id, and no totals. */
  locks?: string[];
}
