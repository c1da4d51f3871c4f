import type { VNode } from 'preact';
import type { Listing } from './use-listing.js';

/** Tokens lead only forward, so the tab remembers which came before each. */
const placeBefore = (token: string): string => `countersign.before.${token}`;

/** Goes on in place of a page that had nothing on it. */
export function skipTo({ filters, setPage }: Listing, next: string): void {
  const before = sessionStorage.getItem(placeBefore(filters.get('pageToken') ?? ''));
  if (before !== null) sessionStorage.setItem(placeBefore(next), before);
  setPage(next);
}

/** Whether a page with something on it came before this one. */
export const hasPrevious = ({ filters }: Listing): boolean =>
  sessionStorage.getItem(placeBefore(filters.get('pageToken') ?? '')) !== null;

interface PagerProps {
  listing: Listing;
  next?: string;
  previous: boolean;
  label?: string;
}

export function Pager({ listing: { filters, setPage }, next, previous, label }: PagerProps): VNode | null {
  if (!previous && !next) return null;
  const current = filters.get('pageToken') ?? '';
  function turnTo(token: string): void {
    setPage(token);
    document.getElementById('main')?.focus();
  }
  function goOn(token: string): void {
    sessionStorage.setItem(placeBefore(token), current);
    turnTo(token);
  }
  return (
    <nav class="pager" aria-label="Paging">
      <button
        type="button"
        disabled={!previous}
        onClick={() => turnTo(sessionStorage.getItem(placeBefore(current)) ?? '')}
      >
        Previous
      </button>
      {label && <span>{label}</span>}
      <button type="button" disabled={!next} onClick={() => next && goOn(next)}>
        Next
      </button>
    </nav>
  );
}
