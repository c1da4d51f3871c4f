import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { lastMoment, openRequests } from '../../../workflows/core/approval/request.js';
import type { RequestRecord, RunRecord } from '../../../workflows/core/protocol/record.js';
import { authorOf } from '../../../workflows/core/record/event-sentences.js';
import { RUN_STATUSES, requestPath, reveal, runPath, stateOf, TONES } from '../../../workflows/core/record/wording.js';
import { canonical, type Json } from '../../../workflows/core/values/json.js';
import type { RunView } from '../api-types.js';
import { ActionsCard } from './actions-card.js';
import { DecisionBar } from './decision-bar.js';
import { EditForm } from './edit-form.js';
import { LockBanner } from './lock-banner.js';
import { Ago, Banner, Card, Empty, Icon, KindChip, Progress, StageChip, TimeLeft, useTitle } from './parts.js';
import { Reply } from './reply.js';
import { ChecksCard, EvidenceCard, PeopleCard, RoundsCard, TodayCard } from './request-cards.js';
import { useAnswering } from './use-answering.js';
import { useRun } from './use-run.js';
import { Changes, Value } from './value.js';

/** The draft that this request is about, which need not be the run's latest. */
function draftOf(record: RunRecord, request: RequestRecord): Json | undefined {
  // Its details are today's facts.
  if (request.kind === 'stopped') return record.draft;
  if (request.details !== undefined) return request.details;
  if (request.detailsOmitted) return 'The record had no room to keep the details.';
  if (request.status === 'open') return record.draft;
  return record.rounds.find(({ round }) => round === request.round)?.draft;
}

/** Says what became of a request that is no longer open. The page never moves on to another by itself. */
function Aftermath({ record, request }: { record: RunRecord; request: RequestRecord }): VNode {
  const state = reveal(stateOf(request) + (request.note ? `: ${request.note}` : '.'));
  const next = openRequests(record).at(-1);
  if (!next) {
    return (
      <Banner tone={TONES[record.status]} title={state}>
        <p>
          {reveal(record.reason ?? `${RUN_STATUSES[record.status]}.`)}{' '}
          <a href={runPath(record.runId)}>Follow the run</a>
        </p>
      </Banner>
    );
  }
  const [before, after] = [draftOf(record, request), draftOf(record, next)];
  const changed = canonical(before) !== canonical(after);
  const isNextStage = request.decision === 'approve' && (next.stage?.number ?? 1) > 1 && next.round === request.round;
  const news = isNextStage ? 'It has gone on to the next stage.' : 'There is a newer request.';
  return (
    <Banner
      tone={isNextStage ? 'good' : 'warn'}
      title={changed ? 'The draft has changed. This page shows the old one.' : news}
    >
      <p>
        {state} {request.decision === 'approve' && !isNextStage && reveal(next.reason ?? '')}
      </p>
      {changed && before !== undefined && after !== undefined && <Changes before={before} after={after} />}
      <a class="button primary" href={requestPath(record.runId, next.id)}>
        Open the new request
      </a>
    </Banner>
  );
}

function Request({ view, request, reload }: { view: RunView; request: RequestRecord; reload(): void }): VNode {
  const { record } = view;
  const answering = useAnswering(view, request.id, reload);
  const [wantsEdit, setWantsEdit] = useState(false);
  const open = request.status === 'open';
  const editing = wantsEdit && open;
  const draft = draftOf(record, request);
  const rounds = record.rounds.slice(0, record.rounds.findIndex(({ round }) => round === request.round) + 1);
  const round = rounds.at(-1);
  const { requester = record.requester } = request;
  const isStopped = request.kind === 'stopped';

  function edit(): void {
    answering.dismiss();
    setWantsEdit(true);
  }

  return (
    <>
      <div class="question">
        <p class="chips">
          <KindChip kind={request.kind} />
          <StageChip stage={request.stage} />
          {open && <TimeLeft until={lastMoment(request)} />}
        </p>
        <h1 class={isStopped || request.question.length > 160 ? 'long' : undefined}>{reveal(request.question)}</h1>
        <p class="meta">
          <a href={runPath(record.runId)}>{reveal(record.runId)}</a>
          {requester && ` · asked by ${reveal(requester)}`} · <Ago at={request.openedAt} />
        </p>
      </div>
      <div role="alert">{!open && <Aftermath record={record} request={request} />}</div>
      {open && request.reason && (
        <Banner tone="warn" title="Why you are asked">
          <p>{reveal(request.reason)}</p>
          {request.kind === 'outcome' && record.action && (
            <p>
              The action's idempotency key was <code>{reveal(record.action.idempotencyKey)}</code>.
            </p>
          )}
        </Banner>
      )}
      {open && <LockBanner request={request} record={record} />}
      <div class="columns">
        <div>
          <Card
            title="Draft"
            aside={round && <span class="meta">{`Round ${round.round}, ${reveal(authorOf(round))}`}</span>}
          >
            {editing ? (
              <EditForm
                draft={draft}
                schema={record.draftSchema}
                answering={answering}
                onClose={() => setWantsEdit(false)}
              />
            ) : (
              <div class="draft">
                {draft === undefined ? <p class="meta">There is no draft to show.</p> : <Value value={draft} />}
              </div>
            )}
          </Card>
          <ActionsCard record={record} />
          {round && <ChecksCard round={round} rounds={rounds} />}
          <RoundsCard rounds={rounds} />
        </div>
        <div>
          <TodayCard request={request} />
          <EvidenceCard record={record} title={isStopped ? 'Evidence before the actions' : undefined} />
          <PeopleCard record={record} request={request} />
        </div>
      </div>
      {!editing && (
        <DecisionBar
          request={request}
          actions={record.actions}
          cannotVote={view.cannotVote[request.id]}
          answering={answering}
          onEdit={edit}
          news={answering.reply && <Reply reply={answering.reply} />}
        />
      )}
    </>
  );
}

export function RequestPage(): VNode {
  const query = new URLSearchParams(location.search);
  const run = useRun(query.get('run'));
  const request = run.body?.record.requests.find(({ id }) => id === query.get('id'));
  useTitle(request ? reveal(request.question).slice(0, 80) : 'Request');
  return (
    <>
      <a class="back" href="/">
        <Icon name="back" />
        Waiting
      </a>
      {!request && <h1>Request</h1>}
      <Progress {...run} />
      {run.body && request && <Request view={run.body} request={request} reload={run.reload} />}
      {run.body && !request && (
        <Empty title="This run has no such request">
          <a href={runPath(run.body.record.runId)}>See the run</a>
        </Empty>
      )}
    </>
  );
}
