import type { VNode } from 'preact';
import { openRequests } from '../../../workflows/core/approval/request.js';
import { requestPath, reveal, runPath } from '../../../workflows/core/record/wording.js';
import type { RunView } from '../api-types.js';
import { ActionsCard } from './actions-card.js';
import { LockBanner } from './lock-banner.js';
import { Ago, Banner, Card, Progress, StatusChip, useTitle } from './parts.js';
import { Timeline } from './timeline.js';
import { useRun } from './use-run.js';
import { Value } from './value.js';

function Run({ record, temporalUrl }: RunView): VNode {
  const open = openRequests(record).at(-1);
  const { waitingFor } = record;
  // The results of several actions stand in the timeline.
  const parts = {
    Draft: record.draft,
    Result: record.actions ? undefined : record.action?.result,
    Input: record.input,
  };
  return (
    <>
      <div class="heading">
        <div class="question">
          <p class="chips">
            <StatusChip status={record.status} />
          </p>
          <h1>{reveal(record.runId)}</h1>
          <p class="meta">
            Started <Ago at={record.startedAt} />
            {record.cost > 0 && ` · agents spent ${Number(record.cost.toPrecision(4))}`}
            {record.reason && ` · ${reveal(record.reason)}`}
          </p>
        </div>
        <div class="buttons">
          {open && (
            <a class="button primary" href={requestPath(record.runId, open.id)}>
              Open the request
            </a>
          )}
          {temporalUrl && (
            <a class="button" href={temporalUrl} rel="noreferrer">
              Open in Temporal
            </a>
          )}
        </div>
      </div>
      {waitingFor && (
        <Banner tone="warn" title="Another run goes first">
          <p>
            This run waits behind <a href={runPath(waitingFor.runId)}>{reveal(waitingFor.runId)}</a>, which holds the
            lock <code>{reveal(waitingFor.lock)}</code>.
          </p>
        </Banner>
      )}
      {open && <LockBanner request={open} record={record} />}
      <div class="columns wide-first">
        <Card title="Timeline">
          <Timeline record={record} />
        </Card>
        <div>
          <ActionsCard record={record} />
          {Object.entries(parts).map(
            ([title, value]) =>
              value !== undefined && (
                <Card key={title} title={title}>
                  <Value value={value} />
                </Card>
              ),
          )}
        </div>
      </div>
    </>
  );
}

export function RunPage(): VNode {
  const run = useRun(new URLSearchParams(location.search).get('id'));
  useTitle(run.body ? reveal(run.body.record.runId) : 'Run');
  return (
    <>
      {!run.body && <h1>Run</h1>}
      <Progress {...run} />
      {run.body && <Run {...run.body} />}
    </>
  );
}
