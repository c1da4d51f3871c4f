/** The filters and paging that both lists have. Filters live in the address, so that Back and bookmarks keep them. */

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { KIND_NAMES } from '../../../workflows/core/record/wording.js';

type Filter = 'job' | 'kind' | 'scope';

export interface Listing {
  filters: URLSearchParams;
  /** The query for the API. */
  query: string;
  /** The tokens of the pages that lead to this one. */
  trail: string[];
  setFilter(name: Filter, value: string): void;
  setTrail(trail: string[]): void;
}

export function useListing(): Listing {
  const [filters, setFilters] = useState(() => new URLSearchParams(location.search));
  const [trail, setTrail] = useState<string[]>([]);
  return {
    filters,
    trail,
    query: String(new URLSearchParams([...filters, ['pageToken', trail.at(-1) ?? '']])),
    setTrail,
    setFilter(name, value) {
      const next = new URLSearchParams(filters);
      if (value) next.set(name, value);
      else next.delete(name);
      history.replaceState(null, '', `${location.pathname}?${next}`.replace(/\?$/, ''));
      setFilters(next);
      setTrail([]);
    },
  };
}

interface ChoiceProps {
  listing: Listing;
  name: Filter;
  label: string;
  options: [value: string, text: string][];
}

const Choice = ({ listing, name, label, options }: ChoiceProps): VNode => (
  <select
    aria-label={label}
    value={listing.filters.get(name) ?? ''}
    onChange={(event) => listing.setFilter(name, event.currentTarget.value)}
  >
    {options.map(([value, text]) => (
      <option key={value} value={value}>
        {text}
      </option>
    ))}
  </select>
);

const SCOPES: ChoiceProps['options'] = [
  ['', 'Mine'],
  ['all', "Everyone's"],
];

interface FiltersProps {
  listing: Listing;
  items?: { job: string }[];
  auditor?: boolean;
  kinds?: boolean;
}

export const Filters = ({ listing, items = [], auditor, kinds }: FiltersProps): VNode => (
  <div class="filters">
    {auditor && <Choice listing={listing} name="scope" label="Whose" options={SCOPES} />}
    {kinds && (
      <Choice listing={listing} name="kind" label="Kind" options={[['', 'All kinds'], ...Object.entries(KIND_NAMES)]} />
    )}
    <input
      type="search"
      list="jobs"
      aria-label="Job"
      placeholder="Job"
      autoCapitalize="none"
      defaultValue={listing.filters.get('job') ?? ''}
      onChange={(event) => listing.setFilter('job', event.currentTarget.value.trim())}
      onInput={(event) => event.currentTarget.value || listing.setFilter('job', '')}
    />
    <datalist id="jobs">
      {[...new Set(items.map(({ job }) => job))].map((job) => (
        <option key={job} value={job} />
      ))}
    </datalist>
  </div>
);

export function Pager({ listing: { trail, setTrail }, next }: { listing: Listing; next?: string }): VNode | null {
  if (trail.length === 0 && !next) return null;
  function turnTo(pages: string[]): void {
    setTrail(pages);
    document.getElementById('main')?.focus();
  }
  return (
    <nav class="pager" aria-label="Paging">
      <button type="button" disabled={trail.length === 0} onClick={() => turnTo(trail.slice(0, -1))}>
        Newer
      </button>
      <span>Page {trail.length + 1}</span>
      <button type="button" disabled={!next} onClick={() => next && turnTo([...trail, next])}>
        Older
      </button>
    </nav>
  );
}
