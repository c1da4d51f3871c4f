/**
 * The Waiting list. Temporal's SQL stores can neither sort a list nor match part of a text, so the inbox reads all that
 * waits from the index, and everyone's pages are cut from that one snapshot.
 */

import { LRUCache } from 'lru-cache';
import { normalise } from '../../../workflows/core/values/people.js';
import { everyItem } from '../../lists/paging.js';
import type { Countersign, Page, Paging, PendingRequest } from '../../types.js';
import type { AnswerBody } from '../api-types.js';
import type { ListFilter } from './query.js';
import { type Entry, keyOf, Snapshot, type WaitingPage } from './snapshot.js';

/** The longer the list, the longer a snapshot is used, so that the list takes a fixed share of the server's time. */
const FRESH_MS_PER_REQUEST = 1;
/** Meanwhile, the runs that began last are read this often, so that a new request need not wait for the next one. */
const NEWEST = { everyMs: 2000, runs: 100 };
/** Everyone waits for the same snapshot, so one call that hangs must not hold them for ever. */
const LONGEST_SHARED_MS = 30_000;

export interface WaitingList {
  page(filter: ListFilter, only?: (request: PendingRequest) => boolean): Promise<WaitingPage>;
  /** Takes a request off the list at once, if this answer, which was counted, has certainly closed it. */
  noteCounted(answer: AnswerBody): void;
}

interface Reading {
  snapshot: Snapshot;
  atMs: number;
  newestAtMs: number;
}

/** @param turn Waits for a turn to make one list request. */
export function createWaitingList(client: Countersign, turn: () => Promise<void>): WaitingList {
  const answered = new LRUCache<string, string>({ max: 10_000 });
  let last: Reading | undefined;
  const underWay = new LRUCache<'snapshot', Promise<Snapshot>>({ max: 1, ttl: LONGEST_SHARED_MS });

  const readPage = (paging: Paging): Promise<Page<PendingRequest>> => turn().then(() => client.pending(paging));

  async function readAll(): Promise<Snapshot> {
    const newestAtMs = performance.now();
    const requests: PendingRequest[] = [];
    for await (const request of everyItem(readPage)) requests.push(request);
    last = { snapshot: new Snapshot(requests), atMs: performance.now(), newestAtMs };
    return last.snapshot;
  }

  function nextSnapshot(): Promise<Snapshot> {
    const next = underWay.get('snapshot') ?? readAll().finally(() => underWay.clear());
    if (!underWay.has('snapshot')) underWay.set('snapshot', next);
    return next;
  }

  async function readNewestIfDue(reading: Reading): Promise<void> {
    if (performance.now() - reading.newestAtMs < NEWEST.everyMs) return;
    reading.newestAtMs = performance.now();
    reading.snapshot.update((await readPage({ pageSize: NEWEST.runs })).items);
  }

  async function current(): Promise<Snapshot> {
    const age = last ? (performance.now() - last.atMs) / (last.snapshot.size * FRESH_MS_PER_REQUEST) : Infinity;
    if (!(last && age < 2)) return nextSnapshot();
    // Nobody waits while the last snapshot is only a little old. If this fails, a later call meets the fault.
    (age < 1 ? readNewestIfDue(last) : nextSnapshot()).catch(() => {});
    return last.snapshot;
  }

  function isClosed({ key, request }: Entry): boolean {
    const answer = answered.peek(key);
    return answer !== undefined && (answer !== 'approve' || request.quorum === 1);
  }

  return {
    page: async (filter, only = () => true) =>
      (await current()).page(filter, (entry) => !isClosed(entry) && only(entry.request)),
    noteCounted({ runId, requestId, answer }) {
      if (answer !== 'comment' && answer !== 'release') answered.set(keyOf(runId, normalise(requestId)), answer);
    },
  };
}
