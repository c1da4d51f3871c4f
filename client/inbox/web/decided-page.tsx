import type { VNode } from 'preact';
import { reveal, runPath } from '../../../workflows/core/record/wording.js';
import type { Page } from '../../types.js';
import type { DecidedRun, Me } from '../api-types.js';
import { useApi } from './api.js';
import { Filters, Pager, useListing } from './listing.js';
import { Ago, Chip, Empty, Progress, StatusChip, useTitle } from './parts.js';

const Row = ({ run }: { run: DecidedRun }): VNode => (
  <li>
    <a href={runPath(run.runId)}>
      <span class="row-kind">{run.status ? <StatusChip status={run.status} /> : <Chip tone="plain">Over</Chip>}</span>
      <span class="row-text">
        <strong>{reveal(run.question ?? run.reason ?? run.runId)}</strong>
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

export function DecidedPage({ me }: { me?: Me }): VNode {
  const listing = useListing();
  const list = useApi<Page<DecidedRun>>(`/api/decisions?${listing.query}`);
  const { items, nextPageToken } = list.body ?? {};
  useTitle('Decided');
  return (
    <>
      <div class="heading">
        <h1>Recently decided</h1>
        <Filters listing={listing} items={items} auditor={me?.auditor} />
      </div>
      <Progress {...list} />
      {items?.length === 0 && <Empty title="No decisions yet">Runs appear here once they are over.</Empty>}
      {items && items.length > 0 && (
        <ul class="rows card">
          {items.map((run) => (
            <Row key={run.startedAt + run.runId} run={run} />
          ))}
        </ul>
      )}
      <Pager listing={listing} next={nextPageToken} />
    </>
  );
}
