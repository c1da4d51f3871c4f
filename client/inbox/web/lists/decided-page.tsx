import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { ENDINGS } from '../../../../workflows/core/record/listing.js';
import { RUN_STATUSES, reveal, runPath } from '../../../../workflows/core/record/wording.js';
import type { Page } from '../../../types.js';
import type { DecidedRun, Me } from '../../api-types.js';
import { useApi } from '../api.js';
import { Ago, Chip, Empty, Progress, StatusChip, useTitle } from '../parts.js';
import { inWords } from '../words.js';
import { Elsewhere } from './elsewhere.js';
import { Filters, type Menu } from './filters.js';
import { ListKeys } from './list-keys.js';
import { hasPrevious, Pager, skipTo } from './pager.js';
import { useListing } from './use-listing.js';

const Row = ({ run }: { run: DecidedRun }): VNode => (
  <li>
    <a href={runPath(run.runId)}>
      <span class="row-kind">{run.status ? <StatusChip status={run.status} /> : <Chip tone="plain">Over</Chip>}</span>
      <span class="row-text">
        <strong>{inWords(run.question ?? run.reason ?? run.runId)}</strong>
        <span class="meta">
          {reveal(run.runId)}
          {run.decidedBy.length > 0 &&
            ` · ${run.settledBy.length > 0 ? 'approved' : 'decided'} by ${reveal(run.decidedBy.join(' and '))}`}
          {run.settledBy.length > 0 && ` · settled by ${reveal(run.settledBy.join(' and '))}`}
        </span>
      </span>
      <span class="time-left">
        <Ago at={run.endedAt ?? run.startedAt} />
      </span>
    </a>
  </li>
);

const STATUSES: Menu = {
  name: 'status',
  label: 'Status',
  options: [['', 'Any status'], ...ENDINGS.map((status): [string, string] => [status, RUN_STATUSES[status]])],
};

export function DecidedPage({ me }: { me?: Me }): VNode {
  // Auditors seldom decide anything themselves.
  const listing = useListing(me?.auditor ? { scope: 'all' } : {});
  const { filters, isNarrowed } = listing;
  const list = useApi<Page<DecidedRun>>(`/api/decisions?${filters}`);
  const { items, nextPageToken } = (me && list.body) ?? {};
  const previous = hasPrevious(listing);
  // A long search comes in parts.
  useEffect(() => {
    if (items?.length === 0 && nextPageToken) skipTo(listing, nextPageToken);
  }, [items]);
  const isMine = me?.auditor && filters.get('scope') !== 'all';
  useTitle('Decided');
  return (
    <>
      <div class="heading">
        <h1>Decided</h1>
      </div>
      <Filters listing={listing} items={items} auditor={me?.auditor} category={STATUSES} />
      <Progress {...list} />
      {items?.length === 0 && !nextPageToken && (
        <Empty title={previous ? 'There are no more' : isNarrowed ? 'No finished run matches' : 'No decisions yet'}>
          {isNarrowed ? (
            <Elsewhere listing={listing} me={me} other="Waiting" />
          ) : (
            'Runs appear here once they are over. '
          )}
          {isMine && !isNarrowed && <a href="/decided">See everyone's</a>}
        </Empty>
      )}
      {items && items.length > 0 && (
        <ul class="rows card">
          {items.map((run) => (
            <Row key={run.executionId} run={run} />
          ))}
        </ul>
      )}
      <Pager listing={listing} next={nextPageToken} previous={previous} />
      {!!items?.length && <ListKeys rows=".rows a" hint={['Enter', 'open']} />}
    </>
  );
}
