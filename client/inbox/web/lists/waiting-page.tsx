import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { KIND_NAMES, requestPath, reveal } from '../../../../workflows/core/record/wording.js';
import type { PendingRequest } from '../../../types.js';
import type { Me, RequestList } from '../../api-types.js';
import { useApi } from '../api.js';
import { Ago, Chip, Empty, KindChip, Progress, StageChip, TimeLeft, useTitle } from '../parts.js';
import { rememberList } from '../request/use-queue.js';
import { questionOf, withCommas } from '../words.js';
import { Elsewhere } from './elsewhere.js';
import { Filters, type Menu } from './filters.js';
import { ListKeys } from './list-keys.js';
import { Pager } from './pager.js';
import { useListing } from './use-listing.js';

function Row({ request, me }: { request: PendingRequest; me?: Me }): VNode {
  const { runId, id, kind, about, requester, quorum, votes, barred, nobodyTold, stage, editor } = request;
  return (
    <li>
      <a href={requestPath(runId, id)}>
        <span class="row-kind">
          <KindChip kind={kind} />
        </span>
        <span class="row-text">
          <strong>{about ? reveal(about) : questionOf(request)}</strong>
          {about && <span class="row-question">{questionOf(request)}</span>}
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

const KINDS: Menu = { name: 'kind', label: 'Kind', options: [['', 'All kinds'], ...Object.entries(KIND_NAMES)] };

const ORDERS: Menu = {
  name: 'order',
  label: 'Order',
  options: [
    ['', 'Newest first'],
    ['oldest', 'Oldest first'],
    ['deadline', 'Deadline first'],
  ],
};

function TableOffers({ list, filters }: { list: RequestList; filters: URLSearchParams }): VNode {
  const kept = Object.fromEntries([...filters].filter(([name]) => name !== 'pageToken'));
  return (
    <ul>
      {list.decideMany
        .filter(({ count }) => count > 1)
        .map(({ job, count }) => (
          <li key={job} class="table-offer card">
            <span>
              <strong>{`${withCommas(count)} requests of ${job}`}</strong> can be decided together.
            </span>
            <a class="button primary" href={`/many?${new URLSearchParams({ ...kept, job })}`}>
              Review as a table
            </a>
          </li>
        ))}
    </ul>
  );
}

export function WaitingPage({ me }: { me?: Me }): VNode {
  const listing = useListing();
  const { filters, isNarrowed } = listing;
  const list = useApi<RequestList>(`/api/requests?${filters}`, ({ refreshAfterMs }) => refreshAfterMs);
  const { items, nextPageToken, total = 0, offset = 0 } = list.body ?? {};
  const everyone = filters.get('scope') === 'all';
  useLayoutEffect(() => {
    if (items) rememberList(String(filters), items);
    // All of this page has been answered.
    if (items?.length === 0 && filters.has('pageToken')) listing.setPage('');
  }, [items]);
  useTitle(total > 0 ? `(${withCommas(total)}) Waiting` : 'Waiting');
  return (
    <>
      <div class="heading">
        <h1>
          {everyone ? 'Waiting' : 'Waiting for you'} {total > 0 && <span class="total">{withCommas(total)}</span>}
        </h1>
      </div>
      <Filters listing={listing} items={items} auditor={me?.auditor} category={KINDS} order={ORDERS} />
      <Progress {...list} />
      {list.body && <TableOffers list={list.body} filters={filters} />}
      {items && total === 0 && (
        <Empty
          tone={isNarrowed ? 'plain' : 'good'}
          title={isNarrowed ? 'Nothing that waits matches' : 'Nothing is waiting'}
        >
          {isNarrowed ? (
            <Elsewhere listing={listing} me={me} other="Decided" />
          ) : (
            'New requests appear here by themselves. '
          )}
          {me?.auditor && !everyone && !isNarrowed && <a href="/?scope=all">See everyone's</a>}
        </Empty>
      )}
      {items && items.length > 0 && (
        <>
          <ul class="rows card">
            {items.map((request) => (
              <Row key={request.runId + request.id} request={request} me={me} />
            ))}
          </ul>
          <Pager
            listing={listing}
            next={nextPageToken}
            previous={offset > 0}
            label={`${withCommas(offset + 1)} to ${withCommas(offset + items.length)} of ${withCommas(total)}`}
          />
          <ListKeys rows=".rows a" hint={['Enter', 'open']} />
        </>
      )}
    </>
  );
}
