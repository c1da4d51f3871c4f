/** What an approver reads beside the draft. */

import type { VNode } from 'preact';
import { followsAction } from '../../../../workflows/core/approval/request.js';
import type { EvidenceLink, RequestRecord, Round, RunRecord } from '../../../../workflows/core/protocol/record.js';
import { authorOf } from '../../../../workflows/core/record/event-sentences.js';
import { isAfterClose } from '../../../../workflows/core/record/events.js';
import { approversOf, areVotesVoid, evidenceShown } from '../../../../workflows/core/record/hindsight.js';
import { approverNames, count, hostOf, reveal } from '../../../../workflows/core/record/wording.js';
import { isObject, type Json } from '../../../../workflows/core/values/json.js';
import { Ago, Card, Chip } from '../parts.js';
import { Changes } from '../values/changes.js';
import { Value } from '../values/value.js';
import { inWords, labelOf } from '../words.js';

interface Asked {
  record: RunRecord;
  request: RequestRecord;
}

const Facts = ({
  parts,
  schemas = {},
}: {
  parts: [string, Json][];
  schemas?: Record<string, Json | undefined>;
}): VNode => (
  <>
    {parts.map(([name, value]) => (
      <div class="fact" key={name}>
        <h3>{labelOf(name)}</h3>
        <Value value={value} schema={schemas[name]} />
      </div>
    ))}
  </>
);

/** What the sources said when the actions had stopped. */
export function TodayCard({ record, request: { kind, status, details } }: Asked): VNode | null {
  const parts = kind === 'stopped' && isObject(details) ? Object.entries(details) : [];
  if (parts.length === 0) return null;
  return (
    <Card title={status === 'open' ? "Today's facts" : 'The facts when it stopped'}>
      <Facts parts={parts} schemas={record.moneySchemas?.facts} />
    </Card>
  );
}

/** A label may be anyone's words, so the host stands beside it. */
function Link({ link }: { link: EvidenceLink }): VNode {
  const [host, label] = [hostOf(link), reveal(link.label).trim() || 'Open'];
  if (!host) return <li>{label}</li>;
  return (
    <li>
      <a href={link.url} target="_blank" rel="noreferrer">
        {label}
      </a>{' '}
      <span class="meta" title={link.sha256 && `SHA-256: ${link.sha256}`}>
        on <bdi>{host}</bdi>
      </span>
    </li>
  );
}

export function EvidenceCard({ record, request }: Asked): VNode | null {
  const { input, moneySchemas } = record;
  const shown = evidenceShown(record, request);
  const { evidence = [], links = [], facts = {} } = shown ?? {};
  const title =
    request.kind === 'stopped' ? 'Evidence before the actions' : request.shown ? 'Evidence at the time' : 'Evidence';
  const unlinked = evidence.filter((source) => !links.some(({ label }) => label === source));
  const parts = Object.entries(facts);
  if (input !== undefined) parts.push(['whatWasAskedFor', input]);
  if (shown && parts.length === 0 && evidence.length === 0) return null;
  const sources = (
    <span class="chips">
      {unlinked.map((source) => (
        <code key={source}>{reveal(source)}</code>
      ))}
    </span>
  );
  return (
    <Card title={title} aside={sources}>
      {!shown && <p class="meta">The record does not hold the facts that this request showed.</p>}
      {links.length > 0 && (
        <ul class="links">
          {links.map((link, index) => (
            <Link key={index} link={link} />
          ))}
        </ul>
      )}
      <Facts parts={parts} schemas={{ ...moneySchemas?.facts, whatWasAskedFor: moneySchemas?.input }} />
    </Card>
  );
}

export function RoundsCard({ rounds, schema }: { rounds: Round[]; schema?: Json }): VNode | null {
  const steps = rounds
    .slice(1)
    .map((round, index) => ({ round, before: rounds[index] as Round }))
    // Reading the sources again leaves the draft alone.
    .filter(({ round }) => round.origin !== 'recheck');
  if (steps.length === 0) return null;
  return (
    <Card title="What changed">
      <ol class="rounds">
        {steps.toReversed().map(({ round, before }) => (
          <li key={round.round}>
            <h3>
              Round {round.round}, {reveal(authorOf(round))}
            </h3>
            {before.draft !== undefined && round.draft !== undefined && (
              <Changes before={before.draft} after={round.draft} schema={schema} />
            )}
            {before.problems.map(({ code, message }) => (
              <p class="meta" key={code + message}>
                Round {before.round} had failed: {inWords(message)}
              </p>
            ))}
          </li>
        ))}
      </ol>
    </Card>
  );
}

function toldOf({ notices }: RequestRecord): string {
  const calls = notices.filter((notice) => !isAfterClose(notice));
  const channels = new Set(calls.filter(({ status }) => status === 'sent').map(({ channel }) => channel));
  if (channels.size > 0) return `By ${[...channels].join(' and ')}`;
  if (calls.some(({ status }) => status === 'sending')) return 'A notice is on its way';
  return `Nobody was told. ${calls.at(-1)?.error ?? 'This job sends no notices.'}`;
}

export function PeopleCard({ record, request }: Asked): VNode {
  const { approvers, backup, votes, quorum, attempts, maxAttempts, stage, editor } = request;
  const open = request.status === 'open';
  const attempt = open && attempts.at(-1);
  const isVoid = areVotesVoid(record, request);
  const tally = isVoid ? `${count(votes.length, 'vote')}, now void` : `${votes.length} of ${quorum} votes`;
  const approvedBy = followsAction(request) ? approversOf(record) : [];
  const later = record.requests.slice(record.requests.indexOf(request) + 1).map(({ id }) => id);
  const notes = record.answers.filter(
    ({ note, verdict, requestId }) => note && verdict.status === 'counted' && !later.includes(requestId),
  );
  const uncounted = record.answers.filter(
    ({ verdict, requestId }) => verdict.status !== 'counted' && requestId === request.id,
  );
  const line = (term: string, text: string): VNode => (
    <div>
      <dt>{term}</dt>
      <dd>{reveal(text)}</dd>
    </div>
  );
  return (
    <Card title="People" aside={(quorum > 1 || isVoid) && <Chip tone={isVoid ? 'warn' : 'plain'}>{tally}</Chip>}>
      <dl class="fields">
        {stage && stage.approvedBy.length > 0 && line('Approved earlier', stage.approvedBy.join(', '))}
        {approvedBy.length > 0 && line('Approved the action', approvedBy.join(', '))}
        {editor && line('Edited it', `${editor}, who cannot approve it`)}
        {line('May answer', approverNames(approvers))}
        {backup && line(`From attempt ${backup.fromAttempt}`, approverNames(backup.approvers))}
        {request.kind === 'confirmation' && line('Voted', votes.join(', ') || (open ? 'Nobody yet' : 'Nobody'))}
        {attempt &&
          line('Attempt', `${attempt.attempt} of ${maxAttempts}, ${count(attempt.retriesLeft, 'reminder')} left`)}
        {line('Notice', toldOf(request))}
      </dl>
      {notes.map(({ by, at, note = '' }) => (
        <blockquote key={by + at}>
          <p class="text">{reveal(note)}</p>
          <p class="meta">
            {reveal(by)} · <Ago at={at} />
          </p>
        </blockquote>
      ))}
      {uncounted.length > 0 && (
        <div class="fact uncounted">
          <h3>Answers that did not count</h3>
          {uncounted.map(({ by, decision, answer, verdict }, index) => (
            <p class="meta" key={index}>
              {reveal(`“${labelOf(decision ?? answer)}” from ${by}: ${verdict.message}`)}
            </p>
          ))}
        </div>
      )}
    </Card>
  );
}
