import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { requestPath, reveal } from '../../../workflows/core/record/wording.js';
import type { PendingRequest } from '../../types.js';
import type { Me, RequestList } from '../api-types.js';
import { useApi } from './api.js';
import { Filters, Pager, useListing } from './listing.js';
import { Ago, Chip, Empty, KindChip, Progress, StageChip, TimeLeft, useTitle } from './parts.js';
import { rememberList } from './queue.js';

function Row({ request, me }: { request: PendingRequest; me?: Me }): VNode {
  const { runId, id, kind, question, requester, quorum, votes, barred, nobodyTold, stage, editor } = request;
  return (
    <li>
      <a href={requestPath(runId, id)}>
        <span class="row-kind">
          <KindChip kind={kind} />
        </span>
        <span class="row-text">
          <strong>{reveal(question)}</strong>
          <span class="meta">
            {reveal(runId)}
            {requester && ` · asked by ${reveal(requester)}`} · <Ago at={request.openedAt} />
          </span>
        </span>
        <span class="row-notes">
          {me && barred === me.name && <Chip tone="plain">Your request</Chip>}
          {me && votes.includes(me.name) && <Chip tone="good">You voted</Chip>}
          {me && stage?.approvedBy.includes(me.name) && <Chip tone="good">You approved earlier</Chip>}
          {me && editor === me.name && <Chip tone="plain">Your edit</Chip>}
          <StageChip stage={stage} />
          {quorum > 1 && <Chip tone="plain">{`${votes.length} of ${quorum} votes`}</Chip>}
          {nobodyTold && <Chip tone="plain">Nobody was told</Chip>}
        </span>
        <TimeLeft until={request.expiresAt} />
      </a>
    </li>
  );
}

export function WaitingPage({ me }: { me?: Me }): VNode {
  const listing = useListing();
  const list = useApi<RequestList>(`/api/requests?${listing.query}`, ({ refreshAfterMs }) => refreshAfterMs);
  const { items, nextPageToken } = list.body ?? {};
  const total = items?.length && listing.trail.length === 0 ? `${items.length}${nextPageToken ? '+' : ''}` : undefined;
  const narrowed = listing.filters.has('job') || listing.filters.has('kind') || listing.trail.length > 0;
  const everyone = listing.filters.get('scope') === 'all';
  useEffect(() => items && rememberList(String(listing.filters), items), [items]);
  useTitle(total ? `(${total}) Waiting` : 'Waiting');
  return (
    <>
      <div class="heading">
        <h1>
          {everyone ? 'Waiting' : 'Waiting for you'} {total && <span class="total">{total}</span>}
        </h1>
        <Filters listing={listing} items={items} auditor={me?.auditor} kinds />
      </div>
      <Progress {...list} />
      {items?.length === 0 && (
        <Empty tone={narrowed ? 'plain' : 'good'} title={narrowed ? 'Nothing matches' : 'Nothing is waiting'}>
          {narrowed ? 'Try another job or kind.' : 'New requests appear here by themselves. '}
          {me?.auditor && !everyone && !narrowed && <a href="/?scope=all">See everyone's</a>}
        </Empty>
      )}
      {items && items.length > 0 && (
        <ul class="rows card">
          {items.map((request) => (
            <Row key={request.id} request={request} me={me} />
          ))}
        </ul>
      )}
      <Pager listing={listing} next={nextPageToken} />
    </>
  );
}
