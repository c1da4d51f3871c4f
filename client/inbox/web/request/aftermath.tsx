/** What became of a request that is no longer open: in full at the page's top, and in brief beside the buttons. */

import type { VNode } from 'preact';
import { followsAction, openRequests } from '../../../../workflows/core/approval/request.js';
import type { RequestRecord, RunRecord } from '../../../../workflows/core/protocol/record.js';
import {
  areVotesVoid,
  draftShown,
  factsAround,
  lapseOf,
  obstacleOf,
} from '../../../../workflows/core/record/hindsight.js';
import {
  OBSTACLES,
  RUN_STATUSES,
  requestPath,
  reveal,
  runPath,
  stateOf,
  TONES,
  type Tone,
  VERDICTS,
} from '../../../../workflows/core/record/wording.js';
import { canonical } from '../../../../workflows/core/values/json.js';
import { Banner } from '../parts.js';
import { Cause, Changes } from '../values/changes.js';
import { inWords } from '../words.js';
import { Reply } from './reply.js';
import type { Answering } from './use-answering.js';

interface Asked {
  record: RunRecord;
  request: RequestRecord;
}

interface Fate {
  tone: Tone;
  /** Set where the run has moved on from this request. How the run ends then says nothing about it. */
  headline?: string;
  /** The open request, or else the latest about another draft. */
  next?: RequestRecord;
}

function fateOf({ record, request }: Asked): Fate {
  const { round = Infinity } = request;
  const later = record.requests.findLast((other) => (other.round ?? 0) > round && !followsAction(other));
  const next = openRequests(record).at(-1) ?? later;
  const lapse = lapseOf(record, request);
  if (lapse) return { tone: 'warn', headline: `${OBSTACLES[obstacleOf(lapse).type]}.`, next };
  if (!next) return { tone: TONES[record.status] };
  if (canonical(draftShown(record, request)) !== canonical(draftShown(record, next))) {
    return { tone: 'warn', headline: 'The draft has changed. This page shows the old one.', next };
  }
  const isNextStage = request.decision === 'approve' && (next.stage?.number ?? 1) > 1 && next.round === round;
  if (isNextStage) return { tone: 'good', headline: 'It has gone on to the next stage.', next };
  return { tone: 'warn', headline: 'There is a newer request.', next };
}

const standingOf = ({ reason, status }: RunRecord): string => inWords(reason ?? `${RUN_STATUSES[status]}.`);

function voidVotes({ record, request }: Asked): string {
  if (!areVotesVoid(record, request)) return '';
  const { votes } = request;
  const names = reveal(votes.join(' and '));
  return votes.length > 1 ? `The votes of ${names} no longer count.` : `The vote of ${names} no longer counts.`;
}

export function Aftermath(asked: Asked): VNode {
  const { record, request } = asked;
  const { tone, headline, next } = fateOf(asked);
  const state = reveal(stateOf(request) + (request.note ? `: ${request.note}` : '.'));
  const lapse = lapseOf(record, request);
  const [before, after] = [draftShown(record, request), next && draftShown(record, next)];
  const changed = before !== undefined && after !== undefined && canonical(before) !== canonical(after);
  return (
    <Banner tone={tone} title={headline ?? state}>
      {lapse && <Cause text={obstacleOf(lapse).message} facts={factsAround(record, lapse)} record={record} />}
      {changed && <Changes before={before} after={after} schema={record.moneySchemas?.draft} />}
      <p>
        {headline ? state : standingOf(record)} {next && followsAction(next) && inWords(next.reason ?? '')}{' '}
        {voidVotes(asked)} <a href={runPath(record.runId)}>Follow the run</a>
      </p>
    </Banner>
  );
}

/** What must be seen however far the page is scrolled. "Counted" alone would hide that an answer came to nothing. */
export function newsOf(asked: Asked, { reply, earlier }: Answering): VNode | undefined {
  const { record, request } = asked;
  const { tone, headline, next } = request.status === 'open' ? ({ tone: 'plain' } as Fate) : fateOf(asked);
  if (!reply && !next && earlier.length === 0) return undefined;
  const isCounted = reply !== undefined && 'status' in reply && reply.status === 'counted';
  const isOver = request.status !== 'open' && (isCounted || headline !== undefined);
  const detail =
    voidVotes(asked) || (headline && isCounted && `${VERDICTS.counted}.`) || reveal(`${stateOf(request)}.`);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: long news scrolls, also by keyboard, and leaves room for the draft.
    <div class="news" tabIndex={0}>
      {earlier.map(({ answerId, decision, verdict }) => (
        <Reply key={answerId} reply={verdict} earlier={decision} />
      ))}
      {!(isOver && isCounted) && <Reply reply={reply} />}
      {isOver && (
        <Banner tone={tone} title={headline ?? VERDICTS.counted}>
          <p>
            {detail} {!next && standingOf(record)}
          </p>
        </Banner>
      )}
      {next && (
        <a class="button primary" href={requestPath(record.runId, next.id)}>
          {next.status === 'open' ? 'Open the new request' : 'Open the later request'}
        </a>
      )}
    </div>
  );
}
