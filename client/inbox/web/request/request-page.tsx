import type { VNode } from 'preact';
import { lastMoment } from '../../../../workflows/core/approval/request.js';
import type { RequestRecord, RunRecord } from '../../../../workflows/core/protocol/record.js';
import { authorOf } from '../../../../workflows/core/record/event-sentences.js';
import { draftShown, factsAround, lapseOf } from '../../../../workflows/core/record/hindsight.js';
import { reveal, runPath } from '../../../../workflows/core/record/wording.js';
import type { RunView } from '../../api-types.js';
import { EditForm, UnsavedEdit } from '../edit/edit-form.js';
import { useEdit } from '../edit/use-edit.js';
import { Ago, Banner, Card, Empty, KindChip, Progress, StageChip, TimeLeft, useTitle } from '../parts.js';
import { ActionsCard } from '../run/actions-card.js';
import { LockBanner } from '../run/lock-banner.js';
import { useRun } from '../run/use-run.js';
import { Cause } from '../values/changes.js';
import { Value } from '../values/value.js';
import { questionOf } from '../words.js';
import { Aftermath, newsOf } from './aftermath.js';
import { ChecksCard } from './checks-card.js';
import { DecisionBar } from './decision-bar.js';
import { QueueNav } from './queue-nav.js';
import { EvidenceCard, PeopleCard, RoundsCard, TodayCard } from './request-cards.js';
import { useAnswering } from './use-answering.js';
import { type Onward, useOnward } from './use-onward.js';

/** The lapse that this request follows, if any, gives its changes in full. */
function Reason({ record, request, text }: { record: RunRecord; request: RequestRecord; text: string }): VNode {
  const before = record.requests.findLast(({ round = 0 }) => round < (request.round ?? 0));
  const lapse = before && lapseOf(record, before);
  return <Cause text={text} facts={lapse && factsAround(record, lapse)} record={record} />;
}

interface RequestProps {
  view: RunView;
  request: RequestRecord;
  onward: Onward;
  reload(): void;
}

function Request({ view, request, onward, reload }: RequestProps): VNode {
  const { record } = view;
  const answering = useAnswering(view, request.id, reload);
  const edit = useEdit(view, request, answering);
  const open = request.status === 'open';
  const editing = edit.state === 'open';
  const draft = draftShown(record, request);
  const rounds = record.rounds.slice(0, record.rounds.findIndex(({ round }) => round === request.round) + 1);
  const round = rounds.at(-1);
  const { requester = record.requester } = request;
  const isOmitted = request.detailsOmitted || round?.draftOmitted;
  const schema = record.moneySchemas?.draft;
  const isStopped = request.kind === 'stopped';

  return (
    <>
      <div class="question">
        <p class="chips">
          <KindChip kind={request.kind} />
          <StageChip stage={request.stage} />
          {open && <TimeLeft until={lastMoment(request)} />}
        </p>
        <h1 class={isStopped || request.question.length > 160 ? 'long' : undefined}>{questionOf(request)}</h1>
        <p class="meta">
          <a href={runPath(record.runId)}>{reveal(record.runId)}</a>
          {requester && ` · asked by ${reveal(requester)}`} · <Ago at={request.openedAt} />
        </p>
      </div>
      <div role="alert">{!open && <Aftermath record={record} request={request} />}</div>
      {open && request.reason && (
        <Banner tone="warn" title="Why you are asked">
          <Reason record={record} request={request} text={request.reason} />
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
              <EditForm edit={edit} schema={record.draftSchema} answering={answering} />
            ) : (
              <div class="draft">
                {draft === undefined ? (
                  <p class="meta">{isOmitted ? 'The record had no room to keep it.' : 'There is no draft to show.'}</p>
                ) : (
                  <Value value={draft} schema={schema} />
                )}
              </div>
            )}
            <UnsavedEdit edit={edit} schema={record.draftSchema} />
          </Card>
          <ActionsCard record={record} round={request.round} />
          {round && <ChecksCard record={record} round={round} />}
          <RoundsCard rounds={rounds} schema={schema} />
        </div>
        <div>
          <TodayCard record={record} request={request} />
          <EvidenceCard record={record} request={request} />
          <PeopleCard record={record} request={request} />
        </div>
      </div>
      {!editing && (
        <DecisionBar
          view={view}
          request={request}
          answering={answering}
          edit={edit}
          onward={onward}
          news={newsOf({ record, request }, answering)}
        />
      )}
    </>
  );
}

export function RequestPage(): VNode {
  const query = new URLSearchParams(location.search);
  const run = useRun(query.get('run'));
  const request = run.body?.record.requests.find(({ id }) => id === query.get('id'));
  const onward = useOnward(query.get('run') ?? '', query.get('id') ?? '');
  useTitle(request ? questionOf(request).slice(0, 80) : 'Request');
  return (
    <>
      <QueueNav onward={onward} />
      {!request && <h1>Request</h1>}
      <Progress {...run} />
      {run.body && request && <Request view={run.body} request={request} onward={onward} reload={run.reload} />}
      {run.body && !request && (
        <Empty title="This run has no such request">
          <a href={runPath(run.body.record.runId)}>See the run</a>
        </Empty>
      )}
    </>
  );
}
