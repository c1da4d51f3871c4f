/** What each call does to a keeper's books. */

import type { KeeperCall, KeeperReply, LimitRule, Reservation, Sealed, Sender } from '../protocol/keeper.js';
import { BOUNDS } from '../values/bounds.js';
import { canonical, sizeInBytes } from '../values/json.js';
import { type Books, type Claimant, type Limit, latestRule } from './books.js';
import { addSpent, expire, fits, roomAtMs, sumOf } from './totals.js';

export interface Kept {
  reply: KeeperReply;
  /** The waiting runs that now hold a lock. */
  woken?: string[];
}

const OK: Kept = { reply: { is: 'ok' } };
/** A claimant and its entry in a lock or a total, without their names. */
const ENTRY_BYTES = 200;

/** Books are handed on in one payload, so past its size they take nothing new. */
function makeRoom({ bytes }: Books, runId: string, { label }: Sealed, mostBytes: number): boolean {
  if (bytes.opened + bytes.added > mostBytes) return false;
  bytes.added += ENTRY_BYTES + sizeInBytes([runId, runId, label]);
  return true;
}

function claimantOf({ claimants }: Books, { runId, sinceMs }: Sender, nowMs: number): Claimant {
  const claimant = { locks: [], totals: [], ...claimants.get(runId), sinceMs, confirmedMs: nowMs };
  claimants.set(runId, claimant);
  return claimant;
}

function lock(books: Books, sender: Sender, name: Sealed, nowMs: number): KeeperReply {
  const { runId } = sender;
  const wanted = books.locks.get(name.id) ?? { label: name.label, queue: [], sinceMs: nowMs };
  const [holder = runId] = wanted.queue;
  const reply: KeeperReply = holder === runId ? OK.reply : { is: 'held', by: holder };
  const known = books.claimants.get(runId)?.locks.includes(name.id);
  // Waiters leave room for holders, or a long queue could never move. One that is not queued asks again by itself.
  const mostBytes = holder === runId ? BOUNDS.keeperBytes : BOUNDS.keeperBytes / 2;
  if (!known && !makeRoom(books, runId, name, mostBytes)) return holder === runId ? { is: 'full' } : reply;
  const claimant = claimantOf(books, sender, nowMs);
  if (known) return reply;
  claimant.locks.push(name.id);
  wanted.queue.push(runId);
  books.locks.set(name.id, wanted);
  return reply;
}

function define({ limits }: Books, rule: LimitRule, nowMs: number): Limit {
  const { rules = [], totals = new Map() } = limits.get(rule.limit) ?? {};
  // A job that has been silent for a whole window may be gone, and must not block the others for ever.
  const others = rules.filter(([{ job, perMs }, givenMs]) => job !== rule.job && givenMs + perMs > nowMs);
  const limit: Limit = { rules: [...others, [rule, nowMs]], totals };
  limits.set(rule.limit, limit);
  return limit;
}

export const sameRule = (a: LimitRule, b: LimitRule): boolean =>
  canonical({ ...a, job: '' }) === canonical({ ...b, job: '' });

function reserve(books: Books, sender: Sender, asked: Reservation, nowMs: number): KeeperReply {
  const { rule, by, amount, lastsMs, regardless } = asked;
  const { runId } = sender;
  // What may have happened already brings the rule of its day, which a deploy may have replaced.
  const limit = (regardless && books.limits.get(rule.limit)) || define(books, rule, nowMs);
  const [rival] = limit.rules.find(([other]) => !sameRule(other, rule)) ?? [];
  if (rival && !regardless) return { is: 'conflict', with: rival };

  const known = limit.totals.get(by.id) ?? { label: by.label, spent: [], reserved: [] };
  const total = { ...known, reserved: known.reserved.filter((other) => other.runId !== runId) };
  if (!rival) expire(total, rule.perMs, nowMs);
  const sum = sumOf(total, rule.perMs, nowMs);
  if (!regardless && !fits(sum, amount, rule.max)) {
    return { is: 'over', total: sum, roomAtMs: roomAtMs(total, rule, amount, nowMs) };
  }
  if (!makeRoom(books, runId, by, BOUNDS.keeperBytes * 0.9) && !regardless) return { is: 'full' };
  total.reserved.push({ runId, amount, untilMs: nowMs + lastsMs });
  limit.totals.set(by.id, total);
  const { totals } = claimantOf(books, sender, nowMs);
  if (!totals.some(([name, id]) => name === rule.limit && id === by.id)) totals.push([rule.limit, by.id]);
  return OK.reply;
}

function unlock(books: Books, runId: string, claimant: Claimant, nowMs: number): string[] {
  const woken = claimant.locks.splice(0).flatMap((id) => {
    const held = books.locks.get(id);
    const place = held?.queue.indexOf(runId) ?? -1;
    if (!held || place < 0) return [];
    held.queue.splice(place, 1);
    const [next] = held.queue;
    if (next === undefined) books.locks.delete(id);
    if (next === undefined || place > 0) return [];
    held.sinceMs = nowMs;
    (books.claimants.get(next) as Claimant).confirmedMs = nowMs;
    return [next];
  });
  if (claimant.totals.length === 0) books.claimants.delete(runId);
  return woken;
}

function settleTotals({ limits }: Books, runId: string, claimant: Claimant, spent: boolean, nowMs: number): void {
  for (const [name, id] of claimant.totals.splice(0)) {
    const limit = limits.get(name);
    const total = limit?.totals.get(id);
    const own = total?.reserved.find((reservation) => reservation.runId === runId);
    if (!limit || !total || !own) continue;
    total.reserved = total.reserved.filter((reservation) => reservation !== own);
    if (spent) addSpent(total, own.amount, latestRule(limit).perMs, nowMs);
  }
}

/** Changes the books, and says what to reply. */
export function keep(books: Books, call: KeeperCall, nowMs: number): Kept {
  if (call.do === 'define') {
    define(books, call.rule, nowMs);
    return OK;
  }
  const claimant = books.claimants.get(call.runId);
  if (claimant && call.sinceMs < claimant.sinceMs) return { reply: { is: 'superseded' } };
  if (call.do === 'lock') return { reply: lock(books, call, call.lock, nowMs) };
  if (call.do === 'reserve') return { reply: reserve(books, call, call, nowMs) };
  if (!claimant) return OK;
  if (call.do === 'finish') settleTotals(books, call.runId, claimant, call.spent, nowMs);
  return { ...OK, woken: unlock(books, call.runId, claimant, nowMs) };
}
