/** A list's filters and page. They live in the address, as the API takes them, so Back and bookmarks keep them. */

import { useState } from 'preact/hooks';

/** Those that leave something out. */
export const NARROWING = ['job', 'kind', 'status', 'person', 'from', 'to'] as const;

export type Filter = (typeof NARROWING)[number] | 'search' | 'scope' | 'order';

export interface Listing {
  filters: URLSearchParams;
  isNarrowed: boolean;
  setFilter(name: Filter, value: string): void;
  /** The first page has no token. */
  setPage(token: string): void;
}

/** @param defaults What holds where the address says nothing. */
export function useListing(defaults: Partial<Record<Filter, string>> = {}): Listing {
  const [given, setGiven] = useState(() => new URLSearchParams(location.search));
  const filters = new URLSearchParams({ ...defaults, ...Object.fromEntries(given) });
  function change(values: Record<string, string>): void {
    // From the address, since a field that waited for a pause in typing has an old view of the others.
    const merged = { ...Object.fromEntries(new URLSearchParams(location.search)), ...values };
    const next = new URLSearchParams(Object.entries(merged).filter(([, value]) => value));
    history.replaceState(null, '', `${location.pathname}?${next}`.replace(/\?$/, ''));
    setGiven(next);
  }
  return {
    filters,
    isNarrowed: ['search', ...NARROWING].some((name) => filters.has(name)),
    setFilter: (name, value) => change({ [name]: value, pageToken: '' }),
    setPage: (pageToken) => change({ pageToken }),
  };
}
