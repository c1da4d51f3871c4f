import type { VNode } from 'preact';
import { openRequests } from '../../../../workflows/core/approval/request.js';
import { approversOf } from '../../../../workflows/core/record/hindsight.js';
import { requestPath, reveal, runPath } from '../../../../workflows/core/record/wording.js';
import type { RunView } from '../../api-types.js';
import { Ago, Banner, Card, Progress, StatusChip, useTitle } from '../parts.js';
import { Value } from '../values/value.js';
import { costOf, inWords } from '../words.js';
import { ActionsCard } from './actions-card.js';
import { LockBanner } from './lock-banner.js';
import { Timeline } from './timeline.js';
import { useRun } from './use-run.js';

function Run({ record, temporalUrl }: RunView): VNode {
  const open = openRequests(record).at(-1);
  const { waitingFor, moneySchemas } = record;
  // The results of several actions stand in the timeline.
  const parts = [
    { title: 'Draft', value: record.draft, schema: moneySchemas?.draft },
    { title: 'Result', value: record.actions ? undefined : record.action?.result },
    { title: 'Input', value: record.input, schema: moneySchemas?.input },
  ];
  const approvedBy = approversOf(record);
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
            {record.cost > 0 && ` · agents spent ${costOf(record.cost)}`}
            {approvedBy.length > 0 && ` · approved by ${reveal(approvedBy.join(' and '))}`}
            {record.reason && ` · ${inWords(record.reason)}`}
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
          {parts.map(
            ({ title, value, schema }) =>
              value !== undefined && (
                <Card key={title} title={title}>
                  <Value value={value} schema={schema} />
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
