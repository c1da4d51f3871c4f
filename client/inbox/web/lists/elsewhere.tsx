import type { VNode } from 'preact';
import type { Me } from '../../api-types.js';
import type { Listing } from './use-listing.js';

const PATHS = { Waiting: '/', Decided: '/decided' };
const IN_BOTH = ['search', 'job', 'person', 'from', 'to', 'scope'];

/** Where else a search that found nothing could look. */
export function Elsewhere({ listing, me, other }: { listing: Listing; me?: Me; other: keyof typeof PATHS }): VNode {
  const filters = [...listing.filters].filter(([name]) => name !== 'pageToken');
  const everyones = new URLSearchParams({ ...Object.fromEntries(filters), scope: 'all' });
  return (
    <>
      {listing.filters.has('person') && 'A person is found by their whole name or address. '}
      <a href={`${PATHS[other]}?${new URLSearchParams(filters.filter(([name]) => IN_BOTH.includes(name)))}`}>
        Look in {other}
      </a>
      {me?.auditor && listing.filters.get('scope') !== 'all' && (
        <>
          {' · '}
          <a href={`?${everyones}`}>Look in everyone's</a>
        </>
      )}
    </>
  );
}
