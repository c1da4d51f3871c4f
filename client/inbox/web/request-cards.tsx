/** What an approver reads beside the draft. */

import type { VNode } from 'preact';
import type { EvidenceLink, RequestRecord, Round, RunRecord } from '../../../workflows/core/protocol/record.js';
import { authorOf } from '../../../workflows/core/record/event-sentences.js';
import { approverNames, count, hostOf, reveal } from '../../../workflows/core/record/wording.js';
import { isObject, type Json } from '../../../workflows/core/values/json.js';
import { Ago, Card, Chip, Mark } from './parts.js';
import { Changes, Value } from './value.js';
import { labelOf } from './words.js';

const Facts = ({ parts }: { parts: [string, Json][] }): VNode => (
  <>
    {parts.map(([name, value]) => (
      <div class="fact" key={name}>
        <h3>{labelOf(name)}</h3>
        <Value value={value} />
      </div>
    ))}
  </>
);

/** What the sources said when the actions had stopped. */
export function TodayCard({ request: { kind, status, details } }: { request: RequestRecord }): VNode | null {
  const parts = kind === 'stopped' && isObject(details) ? Object.entries(details) : [];
  if (parts.length === 0) return null;
  return (
    <Card title={status === 'open' ? "Today's facts" : 'The facts when it stopped'}>
      <Facts parts={parts} />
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

export function EvidenceCard({ record, title = 'Evidence' }: { record: RunRecord; title?: string }): VNode | null {
  const { evidence, links = [], facts, input } = record;
  const unlinked = evidence.filter((source) => !links.some(({ label }) => label === source));
  const parts = Object.entries(facts);
  if (input !== undefined) parts.push(['whatWasAskedFor', input]);
  if (parts.length === 0 && evidence.length === 0) return null;
  const sources = (
    <span class="chips">
      {unlinked.map((source) => (
        <code key={source}>{reveal(source)}</code>
      ))}
    </span>
  );
  return (
    <Card title={title} aside={sources}>
      {links.length > 0 && (
        <ul class="links">
          {links.map((link, index) => (
            <Link key={index} link={link} />
          ))}
        </ul>
      )}
      <Facts parts={parts} />
    </Card>
  );
}

/** A check is named after a fault, but a reviewer's criterion after a virtue. A reviewer is a task outside the plan. */
const onlyChecks = (rounds: Round[]): boolean =>
  rounds.every(({ plan, tasks }) => tasks.every(({ task }) => plan.includes(task)));

export function ChecksCard({ round: { passed, problems }, rounds }: { round: Round; rounds: Round[] }): VNode {
  const cleared = onlyChecks(rounds) ? 'Ruled out' : 'Passed the check';
  const summary =
    problems.length > 0 ? (
      <Chip tone="bad">{count(problems.length, 'problem')}</Chip>
    ) : (
      <Chip tone={passed.length > 0 ? 'good' : 'warn'}>{passed.length > 0 ? 'No problems found' : 'None ran'}</Chip>
    );
  return (
    <Card title="Checks" aside={summary}>
      <ul class="checks">
        {problems.map(({ code, message }) => (
          <li key={code + message}>
            <Mark tone="bad" />
            <span>
              <strong>Failed: {labelOf(code)}</strong>
              {!message.endsWith(`check ${code}.`) && <span class="detail">{reveal(message)}</span>}
            </span>
          </li>
        ))}
        {passed.map((name) => (
          <li key={name}>
            <Mark tone="good" />
            <span>
              {cleared}: <span class="check-name">{labelOf(name)}</span>
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function RoundsCard({ rounds }: { rounds: Round[] }): VNode | null {
  if (rounds.length < 2) return null;
  const steps = rounds.slice(1).map((round, index) => ({ round, before: rounds[index] as Round }));
  return (
    <Card title="What changed">
      <ol class="rounds">
        {steps.toReversed().map(({ round, before }) => (
          <li key={round.round}>
            <h3>
              Round {round.round}, {reveal(authorOf(round))}
            </h3>
            {before.draft !== undefined && round.draft !== undefined && (
              <Changes before={before.draft} after={round.draft} />
            )}
            {before.problems.map(({ code, message }) => (
              <p class="meta" key={code + message}>
                Round {before.round} had failed: {reveal(message)}
              </p>
            ))}
          </li>
        ))}
      </ol>
    </Card>
  );
}

function toldOf({ notices }: RequestRecord): string {
  const calls = notices.filter(({ event }) => event !== 'closed');
  const channels = new Set(calls.filter(({ status }) => status === 'sent').map(({ channel }) => channel));
  if (channels.size > 0) return `By ${[...channels].join(' and ')}`;
  if (calls.some(({ status }) => status === 'sending')) return 'A notice is on its way';
  return `Nobody was told. ${calls.at(-1)?.error ?? 'This job sends no notices.'}`;
}

export function PeopleCard({ record, request }: { record: RunRecord; request: RequestRecord }): VNode {
  const { approvers, backup, votes, quorum, attempts, maxAttempts, stage, editor } = request;
  const open = request.status === 'open';
  const attempt = open && attempts.at(-1);
  const notes = record.answers.filter(({ note, verdict }) => note && verdict.status === 'counted');
  const line = (term: string, text: string): VNode => (
    <div>
      <dt>{term}</dt>
      <dd>{reveal(text)}</dd>
    </div>
  );
  return (
    <Card title="People" aside={quorum > 1 && <Chip tone="plain">{`${votes.length} of ${quorum} votes`}</Chip>}>
      <dl class="fields">
        {stage && stage.approvedBy.length > 0 && line('Approved earlier', stage.approvedBy.join(', '))}
        {editor && line('Edited it', `${editor}, who cannot approve it`)}
        {line('May answer', approverNames(approvers))}
        {backup && line(`From attempt ${backup.fromAttempt}`, approverNames(backup.approvers))}
        {line('Voted', votes.join(', ') || (open ? 'Nobody yet' : 'Nobody'))}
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
    </Card>
  );
}
