/** The search box and the filters that both lists have. */

import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { type Filter, type Listing, NARROWING } from './use-listing.js';

const TYPING_PAUSE_MS = 400;

interface FieldProps {
  listing: Listing;
  name: Filter;
}

export interface Menu {
  name: Filter;
  label: string;
  options: [value: string, text: string][];
}

const Select = ({ listing, name, label, options }: FieldProps & Menu): VNode => (
  <select
    aria-label={label}
    value={listing.filters.get(name) ?? options[0]?.[0]}
    onChange={(event) => listing.setFilter(name, event.currentTarget.value)}
  >
    {options.map(([value, text]) => (
      <option key={value} value={value}>
        {text}
      </option>
    ))}
  </select>
);

function Text({
  listing,
  name,
  ...more
}: FieldProps & Partial<Record<'id' | 'list' | 'placeholder' | 'aria-label', string>>): VNode {
  const timer = useRef<number>(undefined);
  const [first] = useState(listing.filters.get(name) ?? '');
  function applyAfter(waitMs: number, { value }: HTMLInputElement): void {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => listing.setFilter(name, value.trim()), waitMs);
  }
  return (
    <input
      type="search"
      autoCapitalize="none"
      defaultValue={first}
      onInput={(event) => applyAfter(TYPING_PAUSE_MS, event.currentTarget)}
      onKeyDown={(event) => event.key === 'Enter' && applyAfter(0, event.currentTarget)}
      {...(more as object)}
    />
  );
}

/** A day in the reader's time zone. The last day counts whole, so `to` is the start of the day after. */
function Day({ listing, name }: FieldProps): VNode {
  const daysOn = name === 'to' ? 1 : 0;
  const [first] = useState(() => {
    const moment = new Date(Date.parse(listing.filters.get(name) ?? '') - daysOn);
    return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 10);
  });
  function apply({ value, validity }: HTMLInputElement): void {
    const start = new Date(`${value}T00:00`);
    start.setDate(start.getDate() + daysOn);
    // A year passes through 0002, 0020 and 0202 as it is typed.
    listing.setFilter(name, value && validity.valid ? start.toISOString() : '');
  }
  return (
    <input
      id={name}
      type="date"
      min="2000-01-01"
      max="2099-12-31"
      defaultValue={first}
      onChange={(event) => apply(event.currentTarget)}
    />
  );
}

const SCOPES: Menu = {
  name: 'scope',
  label: 'Whose',
  options: [
    ['mine', 'Mine'],
    ['all', "Everyone's"],
  ],
};

interface FiltersProps {
  listing: Listing;
  items?: { job: string }[];
  auditor?: boolean;
  /** A request's kind, or a run's status. */
  category: Menu;
  order?: Menu;
}

export const JobFilter = ({ listing, items = [] }: Pick<FiltersProps, 'listing' | 'items'>): VNode => (
  <>
    <Text listing={listing} name="job" id="job" list="jobs" aria-label="Job" placeholder="Any job" />
    <datalist id="jobs">
      {[...new Set(items.map(({ job }) => job))].map((job) => (
        <option key={job} value={job} />
      ))}
    </datalist>
  </>
);

export function Filters({ listing, items, auditor, category, order }: FiltersProps): VNode {
  const set = NARROWING.filter((name) => listing.filters.has(name)).length;
  const [open, setOpen] = useState(set > 0);
  return (
    <search class="filters">
      <div class="filter-bar">
        <Text
          listing={listing}
          name="search"
          id="search"
          aria-label="Search"
          placeholder="Search by key, ID or words"
        />
        {auditor && <Select listing={listing} {...SCOPES} />}
        {order && <Select listing={listing} {...order} />}
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          Filters{set > 0 && ` (${set})`}
        </button>
      </div>
      {open && (
        <div class="filter-fields">
          <div>
            <label for="job">Job</label>
            <JobFilter listing={listing} items={items} />
          </div>
          <div>
            <span aria-hidden="true">{category.label}</span>
            <Select listing={listing} {...category} />
          </div>
          <div class="filter-person">
            <label for="person">Person</label>
            <Text listing={listing} name="person" id="person" placeholder="name@example.com" />
          </div>
          <div>
            <label for="from">From</label>
            <Day listing={listing} name="from" />
          </div>
          <div>
            <label for="to">To</label>
            <Day listing={listing} name="to" />
          </div>
        </div>
      )}
    </search>
  );
}
