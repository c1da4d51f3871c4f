/** One run of the memory workflow as data: what it began with, and the batches that it has counted since. */

import { apply } from './apply.js';
import { type Batch, type News, type NewsQuestion, readBatch } from './messages.js';
import { type Memory, newMemory } from './state.js';
import { load, type SavedMemory, save } from './storage.js';

/** A worker that is further behind than this gets the whole memory instead. */
const NEWS_ENTRIES = 1000;
const REMEMBERED_SENDERS = 1000;

export interface Carried {
  memory?: SavedMemory;
  /** The last batch counted from each sender, the longest silent first. */
  senders?: [sender: string, number: number][];
}

export interface Journal {
  run: string;
  memory: Memory;
  senders: Map<string, number>;
  batches: Batch[];
  entries: number;
}

export function openJournal(run: string, { memory, senders }: Carried = {}): Journal {
  return { run, memory: memory ? load(memory) : newMemory(), senders: new Map(senders), batches: [], entries: 0 };
}

/** Counts what is sound in a batch that has not been counted yet. It returns what was garbled, for the log. */
export function count(journal: Journal, signalled: unknown): unknown[] {
  const { senders, memory } = journal;
  const read = readBatch(signalled);
  if (!read) return [signalled];
  const { garbled, ...batch } = read;
  if (batch.number <= (senders.get(batch.sender) ?? 0)) return [];
  senders.delete(batch.sender);
  senders.set(batch.sender, batch.number);
  journal.batches.push(batch);
  journal.entries += batch.entries.length;
  for (const entry of batch.entries) apply(memory, entry);
  return garbled;
}

export function newsOf({ run, memory, senders, batches }: Journal, { sender, cursor: read }: NewsQuestion): News {
  const cursor = { run, batches: batches.length };
  if (read?.run === run) {
    const unread = batches.slice(read.batches).flatMap((batch) => (batch.sender === sender ? [] : batch.entries));
    if (unread.length <= NEWS_ENTRIES) return { cursor, entries: unread };
  }
  return { cursor, memory: save(memory), lastCounted: senders.get(sender) ?? 0 };
}

export const carry = ({ memory, senders }: Journal): Carried => ({
  memory: save(memory),
  senders: [...senders].slice(-REMEMBERED_SENDERS),
});
