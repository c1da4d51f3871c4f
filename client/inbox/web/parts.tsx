/** The small parts that every page is made of. */

import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RequestKind, RequestRecord, RunStatus } from '../../../workflows/core/protocol/record.js';
import {
  capitalised,
  KIND_NAMES,
  RUN_STATUSES,
  reveal,
  stageName,
  TONES,
  type Tone,
} from '../../../workflows/core/record/wording.js';
import { WayOut } from './account.js';
import type { Fault } from './api.js';
import { spanOf } from './words.js';

const ICONS = {
  good: 'M5 12.5l4.5 4.5L19 7.5',
  bad: 'M7 7l10 10M17 7L7 17',
  warn: 'M12 6v7.5M12 18v.01',
  info: 'M12 18v-7M12 6.5v.01',
  plain: 'M7 12h10',
  clock: 'M12 7.5V12l3 2M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0',
  back: 'M14.5 6l-6 6 6 6',
};

export const Icon = ({ name }: { name: keyof typeof ICONS }): VNode => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={ICONS[name]} />
  </svg>
);

export const Mark = ({ tone }: { tone: Tone }): VNode => (
  <span class={`mark ${tone}`}>
    <Icon name={tone} />
  </span>
);

export const Chip = ({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode => (
  <span class={`chip ${tone}`}>{children}</span>
);

export const KindChip = ({ kind }: { kind: RequestKind }): VNode => <Chip tone={TONES[kind]}>{KIND_NAMES[kind]}</Chip>;

export const StageChip = ({ stage }: Pick<RequestRecord, 'stage'>): VNode | null =>
  stage ? <Chip tone="plain">{capitalised(stageName(stage))}</Chip> : null;

export const StatusChip = ({ status }: { status: RunStatus }): VNode => (
  <Chip tone={TONES[status]}>{RUN_STATUSES[status]}</Chip>
);

interface Titled {
  title: string;
  children?: ComponentChildren;
}

export const Card = ({ title, aside, children }: Titled & { aside?: ComponentChildren }): VNode => (
  <section class="card" aria-label={title}>
    <header>
      <h2>{title}</h2>
      {aside}
    </header>
    {children}
  </section>
);

export const Banner = ({ tone, title, children }: Titled & { tone: Tone }): VNode => (
  <div class={`banner ${tone}`}>
    <Mark tone={tone} />
    <div>
      <strong>{title}</strong>
      {children}
    </div>
  </div>
);

export const Empty = ({ title, tone = 'plain', children }: Titled & { tone?: Tone }): VNode => (
  <div class="empty card">
    <Mark tone={tone} />
    <h2>{title}</h2>
    <p>{children}</p>
  </div>
);

/** What a page says while it has nothing to show, or only something old. */
export function Progress({ body, fault }: { body?: object; fault?: Fault }): VNode {
  const lacking = fault?.code === 'slow' ? 'Still loading' : 'This cannot be shown';
  const title = body ? 'This page may be out of date' : lacking;
  return (
    <div role="status">
      {!body && !fault && <p class="loading">Loading…</p>}
      {fault && (
        <Banner tone="warn" title={title}>
          <p>
            {reveal(fault.message)} <WayOut fault={fault} />
          </p>
        </Banner>
      )}
    </div>
  );
}

function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

export function Ago({ at }: { at: string }): VNode {
  const ms = useNow() - Date.parse(at);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ms < 60_000 ? 'just now' : `${spanOf(ms)} ago`}
    </time>
  );
}

const URGENT_MS = 3_600_000;

export function TimeLeft({ until }: { until?: string }): VNode {
  const ms = Date.parse(until ?? '') - useNow();
  return (
    <span class={ms < URGENT_MS ? 'time-left urgent' : 'time-left'} title={until && new Date(until).toLocaleString()}>
      <Icon name="clock" />
      {!until ? 'No deadline' : ms > 0 ? `${spanOf(ms)} left` : 'Time is up'}
    </span>
  );
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Countersign`;
  }, [title]);
}
