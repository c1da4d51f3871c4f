/** Many requests of one job, as a table of their drafts. */

import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { reveal } from '../../../../workflows/core/record/wording.js';
import type { PendingRequest } from '../../../types.js';
import type { DraftRow, RequestList } from '../../api-types.js';
import { shownPerson, useApi } from '../api.js';
import { useKept } from '../kept.js';
import { ListKeys } from '../lists/list-keys.js';
import { Banner, Empty, Icon, Progress, useTitle } from '../parts.js';
import { tableOf } from './columns.js';
import { ConfirmMany, Totals } from './confirm-many.js';
import { DraftsTable } from './drafts-table.js';
import { Outcome } from './outcome.js';
import { canBeTicked, type Standing, standingOf } from './standing.js';
import { MOST_ROWS, useRows } from './use-rows.js';
import { type Choice, useVerdicts } from './use-verdicts.js';

function Deciding({ rows, filters }: { rows: DraftRow[]; filters: URLSearchParams }): VNode {
  const table = useMemo(() => tableOf(rows), [rows]);
  const { answered, busy, send } = useVerdicts();
  const [ticks, setTicks] = useState(new Set<DraftRow>());
  const [asking, setAsking] = useState<{ answer: Choice; rows: DraftRow[] }>();
  const [notes = {}, keepNotes] = useKept<Partial<Record<Choice, string>>>(
    JSON.stringify(['many', shownPerson(), filters.get('job')]),
  );
  // A run that asks again has the newest request, whatever the table was narrowed by.
  const ofJob = new URLSearchParams({
    job: filters.get('job') ?? '',
    scope: filters.get('scope') ?? '',
    pageSize: String(MOST_ROWS),
  });
  const waiting = useApi<RequestList>(`/api/requests?${ofJob}`, ({ refreshAfterMs }) => refreshAfterMs);
  const latest = new Map(waiting.body?.items.map((request) => [request.runId, request]));
  function newerOf({ runId, openedAt }: DraftRow): PendingRequest | undefined {
    const request = latest.get(runId);
    return request && request.openedAt > openedAt ? request : undefined;
  }
  const standings = new Map(rows.map((row) => [row, standingOf(row, answered.get(row), newerOf(row))]));
  const ticked = rows.filter((row) => ticks.has(row) && canBeTicked(standings.get(row) as Standing));
  const isIdle = busy || ticked.length === 0;

  function tick(some: DraftRow[], on: boolean): void {
    setTicks((old) => new Set(on ? [...old, ...some] : [...old].filter((row) => !some.includes(row))));
  }

  async function confirm({ answer, rows: confirmed }: NonNullable<typeof asking>): Promise<void> {
    tick(confirmed, false);
    if (await send(confirmed, answer, notes[answer]?.trim() || undefined)) keepNotes({ ...notes, [answer]: '' });
  }

  return (
    <>
      {waiting.fault && <Progress body={rows} fault={waiting.fault} />}
      <Outcome standings={standings} newerOf={newerOf} />
      <DraftsTable table={table} standings={standings} ticked={ticked} onTick={tick} />
      <section class="many-bar card" aria-label="Your answer">
        <div aria-live="polite">
          <strong>{`${ticked.length} of ${rows.length} ticked`}</strong>
          <Totals table={table} rows={ticked} />
        </div>
        <div class="buttons">
          <button
            type="button"
            class="primary"
            disabled={isIdle}
            onClick={() => setAsking({ answer: 'approve', rows: ticked })}
          >
            Approve
          </button>
          <button
            type="button"
            class="danger"
            disabled={isIdle}
            onClick={() => setAsking({ answer: 'reject', rows: ticked })}
          >
            Reject
          </button>
        </div>
      </section>
      <ListKeys rows=".drafts input:enabled" hint={['Space', 'tick']} />
      {asking && (
        <ConfirmMany
          table={table}
          {...asking}
          note={notes[asking.answer] ?? ''}
          onNote={(note) => keepNotes({ ...notes, [asking.answer]: note })}
          onConfirm={() => void confirm(asking)}
          onClose={() => setAsking(undefined)}
        />
      )}
    </>
  );
}

export function ManyPage(): VNode {
  const filters = new URLSearchParams(location.search);
  const { rows, unread, hasMore, fault } = useRows(filters);
  const job = reveal(filters.get('job') ?? 'Requests');
  useTitle(job);
  return (
    <div class="many">
      <a class="back" href={`/?${filters}`}>
        <Icon name="back" />
        Waiting
      </a>
      <div class="heading">
        <h1>
          {job} {rows && <span class="total">{rows.length}</span>}
        </h1>
        {hasMore && <p class="meta">More are waiting. Load this page again once these are answered.</p>}
      </div>
      {unread.length > 0 && (
        <Banner tone="warn" title={`${unread.length} not in this table, since no worker answered for them`}>
          <p class="many-named">{reveal(unread.join(', '))}</p>
        </Banner>
      )}
      {!rows && <Progress fault={fault} />}
      {rows?.length === 0 && unread.length === 0 && (
        <Empty title="Nothing here can be decided together">Other requests are answered one by one.</Empty>
      )}
      {rows && rows.length > 0 && <Deciding rows={rows} filters={filters} />}
    </div>
  );
}
