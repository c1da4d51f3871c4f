/**
 * Where a request stands in the list that the person came from. Every page is a document of its own, so the tab's
 * storage carries the list from one to the next.
 */

import { useEffect, useState } from 'preact/hooks';
import { requestPath } from '../../../../workflows/core/record/wording.js';
import type { PendingRequest } from '../../../types.js';
import type { RequestList } from '../../api-types.js';
import { useApi } from '../api.js';
import { readKept, writeKept } from '../kept.js';

type Entry = Pick<PendingRequest, 'runId' | 'id'>;

interface Remembered {
  /** The Waiting page's filters and page, as its address has them. */
  query: string;
  entries: Entry[];
}

export interface Queue {
  /** The list, with its filters and page. After a link from elsewhere, all that waits for this person. */
  back: string;
  previous?: string;
  next?: string;
  /** Where an answer leads: to the next request, or else to one that was passed over, or else to the list. */
  afterAnswer: string;
  /** Takes this request out of the queue, since lists are a moment behind. Not for a comment. */
  markAnswered(): void;
}

const LIST = 'list';
const ANSWERED = 'answered';
const MOST_ANSWERED = 1000;
const LOOK_AHEAD = '100';

const isSame = (one: Entry, other: Entry): boolean => one.id === other.id && one.runId === other.runId;

export function rememberList(query: string, requests: Entry[]): void {
  const entries = requests.map(({ runId, id }) => ({ runId, id }));
  writeKept(LIST, { query, entries } satisfies Remembered);
}

/** `entries` is the list as the person saw it, and `waiting` is what is left of it, with whatever has come since. */
function neighboursOf(current: Entry, entries: Entry[], waiting: Entry[]): { before: Entry[]; after: Entry[] } {
  const others = waiting.filter((entry) => !isSame(entry, current));
  const order = waiting.some((entry) => isSame(entry, current)) ? waiting : entries;
  // An edit or a lapse puts a new request in the place of its run's old one.
  const exact = order.findIndex((entry) => isSame(entry, current));
  const place = exact >= 0 ? exact : order.findIndex(({ runId }) => runId === current.runId);
  const earlier = order.slice(0, Math.max(place, 0));
  const isEarlier = (entry: Entry): boolean => earlier.some((one) => isSame(one, entry));
  return { before: others.filter(isEarlier), after: others.filter((entry) => !isEarlier(entry)) };
}

export function useQueue(runId: string, id: string): Queue {
  const current = { runId, id };
  const [{ query, entries }] = useState((): Remembered => {
    const list = readKept<Remembered>(LIST);
    return list?.entries.some((entry) => entry.runId === runId) ? list : { query: '', entries: [] };
  });
  const ahead = new URLSearchParams(query);
  ahead.set('pageSize', LOOK_AHEAD);
  const fresh = useApi<RequestList>(`/api/requests?${ahead}`).body?.items;
  useEffect(() => {
    if (!fresh) return;
    const { before, after } = neighboursOf(current, entries, fresh);
    rememberList(query, [...before, current, ...after]);
  }, [fresh]);

  const answered = readKept<Entry[]>(ANSWERED) ?? [];
  const isOpen = (entry: Entry): boolean => isSame(entry, current) || !answered.some((one) => isSame(one, entry));
  const { before, after } = neighboursOf(current, entries, (fresh ?? entries).filter(isOpen));
  const pathOf = (entry?: Entry): string | undefined => entry && requestPath(entry.runId, entry.id);
  const back = query ? `/?${query}` : '/';
  return {
    back,
    previous: pathOf(before.at(-1)),
    next: pathOf(after[0]),
    afterAnswer: pathOf(after[0] ?? before[0]) ?? back,
    markAnswered: () => writeKept(ANSWERED, [...answered, current].slice(-MOST_ANSWERED)),
  };
}
