import { useEffect, useState } from 'preact/hooks';
import type { DraftList, DraftRow } from '../../api-types.js';
import { type Fault, useApi } from '../api.js';

export const MOST_ROWS = 500;

interface Rows {
  /** Absent until all are read. */
  rows?: DraftRow[];
  unread: string[];
  /** Others wait beyond the most that a table holds. */
  hasMore: boolean;
  fault?: Fault;
}

const byKey = new Intl.Collator('en', { numeric: true });

/** Reads the drafts, a page at a time and once only: a row never changes under its reader. */
export function useRows(filters: URLSearchParams): Rows {
  const [pages, setPages] = useState<DraftList[]>([]);
  const [whole, setWhole] = useState<Rows>();
  const query = new URLSearchParams(filters);
  query.set('pageSize', String(MOST_ROWS));
  query.set('pageToken', pages.at(-1)?.nextPageToken ?? '');
  const { body, fault } = useApi<DraftList>(`/api/drafts?${query}`);
  useEffect(() => {
    if (!body) return;
    const read = [...pages, body];
    const found = read.flatMap(({ items }) => items);
    if (body.nextPageToken && found.length < MOST_ROWS) return setPages(read);
    const rows = found.slice(0, MOST_ROWS);
    // A batch's requests open in no particular order, and its keys are what people compare with their file.
    if (!filters.has('order')) rows.sort((one, other) => byKey.compare(one.runId, other.runId));
    setWhole({
      rows,
      unread: read.flatMap(({ unread }) => unread),
      hasMore: !!body.nextPageToken || found.length > MOST_ROWS,
    });
  }, [body]);
  return whole ?? { unread: [], hasMore: false, fault };
}
