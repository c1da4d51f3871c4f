import type { VNode } from 'preact';
import { openRequests } from '../../../workflows/core/approval/request.js';
import type { Round, RunRecord, TaskRecord } from '../../../workflows/core/protocol/record.js';
import { requestPath, reveal } from '../../../workflows/core/record/wording.js';
import type { RunView } from '../api-types.js';
import { Ago, Card, Mark, Progress, StatusChip, useTitle } from './parts.js';
import { authorOf } from './request-cards.js';
import { type Moment, timelineOf } from './timeline.js';
import { useRun } from './use-run.js';
import { Changes, Value } from './value.js';
import { count, durationOf, labelOf } from './words.js';

const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

function Step({ name, task }: { name: string; task?: TaskRecord }): VNode {
  return (
    <div>
      <dt>{labelOf(name)}</dt>
      <dd>
        {!task && <span class="meta">Not run in this round</span>}
        {task?.attempts.map(({ agent, result, durationMs, error }, index) => (
          <p key={index}>
            {reveal(agent === name ? 'Read' : agent)}
            {durationMs !== undefined && <span class="meta"> · {durationOf(durationMs)}</span>}
            {result !== 'success' && <span class="error"> · {reveal(error ?? labelOf(result))}</span>}
          </p>
        ))}
        {task?.why && <p class="meta">{reveal(task.why)}</p>}
      </dd>
    </div>
  );
}

function RoundDetail({ round, before }: { round: Round; before?: Round }): VNode {
  const names = [...new Set([...round.plan, ...round.tasks.map(({ task }) => task)])];
  return (
    <>
      {round.origin !== 'agents' && <p class="meta">{`The draft, ${authorOf(round)}`}</p>}
      {round.problems.map(({ code, message }) => (
        <p class="error" key={code + message}>
          {reveal(message)}
        </p>
      ))}
      {before?.draft !== undefined && round.draft !== undefined && (
        <Changes before={before.draft} after={round.draft} />
      )}
      {round.tasks.length > 0 && (
        <dl class="fields steps">
          {names.map((name) => (
            <Step key={name} name={name} task={round.tasks.find(({ task }) => task === name)} />
          ))}
        </dl>
      )}
    </>
  );
}

function Entry({ moment, record }: { moment: Moment; record: RunRecord }): VNode {
  const { at, tone, title, detail, round, requestId } = moment;
  return (
    <li>
      <Mark tone={tone} />
      <div>
        <h3>{reveal(title)}</h3>
        {detail && (
          <p class="text">
            {requestId ? <a href={requestPath(record.runId, requestId)}>{reveal(detail)}</a> : reveal(detail)}
          </p>
        )}
        {round && <RoundDetail round={round} before={record.rounds[record.rounds.indexOf(round) - 1]} />}
      </div>
      <time class="meta" dateTime={at} title={at}>
        {CLOCK.format(new Date(at))}
      </time>
    </li>
  );
}

function Run({ record, temporalUrl }: RunView): VNode {
  const open = openRequests(record).at(-1);
  const parts = { Draft: record.draft, Result: record.action?.result, Input: record.input };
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
      <div class="columns wide-first">
        <Card title="Timeline">
          <ol class="timeline">
            {timelineOf(record).map((moment, index) => (
              <Entry key={index} moment={moment} record={record} />
            ))}
          </ol>
          {record.moreRefusals > 0 && <p class="meta">{`${count(record.moreRefusals, 'more answer')} refused.`}</p>}
        </Card>
        <div>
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
