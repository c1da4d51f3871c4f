/** Drives the confirmation's decisions through random orders of events, and checks the promises from outside. */

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAnswer } from '../../../workflows/core/approval/answer.js';
import { judge } from '../../../workflows/core/approval/judge.js';
import { advance, closeRequest, expiryMs, iso, openRequest } from '../../../workflows/core/approval/request.js';
import { enter, newRecord, withRequest } from '../../../workflows/core/record/entries.js';

const HOUR = 3_600_000;
const START = Date.UTC(2030, 0, 1);
/** Each spelling, and who or what it means. */
const SENDERS = {
  ann: 'ann',
  ' ANN': 'ann',
  bo: 'bo',
  cy: 'cy',
  backup: 'backup',
  agent: 'agent',
  ａgent: 'agent',
  nobody: 'nobody',
};
const TEXTS = { y: 'yes', ' YES ': 'yes', ｙ: 'yes', n: 'no', edit: 'edit', maybe: 'junk', '': 'junk' };

const answers = fc.record({
  kind: fc.constant('answer'),
  by: fc.constantFrom(...Object.keys(SENDERS)),
  text: fc.constantFrom(...Object.keys(TEXTS), 'y', 'y'),
  draftsBack: fc.constantFrom(0, 0, 0, 0, 1, -1),
  sentAgoMs: fc.constantFrom(0, 0, HOUR / 2, -HOUR),
});
const events = fc.oneof(
  { weight: 12, arbitrary: answers },
  // Time also passes without the timer firing, as it does while workers are down.
  {
    weight: 3,
    arbitrary: fc.record({
      kind: fc.constantFrom('timer', 'outage'),
      ms: fc.constantFrom(1, HOUR / 2, HOUR, 3 * HOUR),
    }),
  },
  {
    weight: 1,
    arbitrary: fc.record({
      kind: fc.constantFrom('cancel', 'garbage', 'garbage'),
      payload: fc.jsonValue({ maxDepth: 1 }),
    }),
  },
);
const allTerms = fc.record({
  approvers: fc.constant(['ann', 'bo', 'agent', 'group:finance']),
  backup: fc.constant({ approvers: ['backup'], fromAttempt: 2 }),
  quorum: fc.integer({ min: 1, max: 3 }),
  requesterMayApprove: fc.constant(false),
  maxAttempts: fc.integer({ min: 1, max: 4 }),
  timeoutMs: fc.constant(HOUR),
  deadlineMs: fc.constantFrom(undefined, 2.5 * HOUR),
});

function play(terms, script) {
  let now = START;
  const record = newRecord({ runId: 'r', job: 'j', requester: 'agent', startedAt: iso(now) });
  const log = [];
  const latest = () => record.requests.at(-1);
  const replace = (request) => Object.assign(record, { requests: withRequest(record.requests, request) });
  const ask = () => {
    const subject = { id: `draft${record.requests.length}`, kind: 'confirmation', question: '?', requester: 'agent' };
    record.requests = [
      ...record.requests,
      openRequest({ ...subject, allowed: ['approve', 'reject', 'edit'] }, terms, now),
    ];
  };
  const send = (payload) => {
    const answer = readAnswer(payload, now);
    const judgement = judge(record, answer, now);
    Object.assign(record, enter(record, answer, judgement));
    return judgement.verdict;
  };

  ask();
  for (const event of script) {
    const entry = { event, before: record.requests, now };
    if (event.kind === 'answer') {
      const { by, text, draftsBack, sentAgoMs } = event;
      entry.requestId = `draft${record.requests.length - 1 - draftsBack}`;
      const groups = by === 'cy' ? ['Finance'] : [];
      const draft = text === 'edit' ? { amount: 1 } : undefined;
      entry.verdict = send({
        requestId: entry.requestId,
        answer: text,
        by,
        groups,
        draft,
        sentAt: iso(now - sentAgoMs),
      });
    } else if (event.kind === 'garbage') entry.verdict = send(event.payload);
    else if (event.kind !== 'cancel') now += event.ms;
    else if (latest().status === 'open') replace(closeRequest(latest(), 'cancelled', 'withdrawn', now));
    if (event.kind === 'timer') replace(advance(latest(), now, now));
    log.push({ ...entry, after: record.requests });
    if (latest().decision === 'edit') ask();
  }
  for (let silences = 0; silences < terms.maxAttempts && latest().status === 'open'; silences++) {
    now = Math.max(now, expiryMs(latest()));
    replace(advance(latest(), now, now));
  }
  return { record, log };
}

function brokenPromise(terms, { record, log }) {
  const mayVote = ({ event, after }) =>
    ['ann', 'bo', 'cy'].includes(SENDERS[event.by]) || (event.by === 'backup' && after.at(-1).attempts.length >= 2);
  const sentAt = ({ event, now }) => Math.min(now, now - event.sentAgoMs);

  for (const request of record.requests) {
    const deadline = Date.parse(request.openedAt) + (terms.deadlineMs ?? Infinity);
    const counted = log.filter(({ requestId, verdict }) => requestId === request.id && verdict.status === 'counted');
    const said = (meaning) => counted.filter(({ event }) => TEXTS[event.text] === meaning);
    const approvers = new Set(
      said('yes')
        .filter(mayVote)
        .map(({ event }) => SENDERS[event.by]),
    );
    if (request.status === 'open') return 'silence did not end a request';
    if (request.attempts.length > terms.maxAttempts) return 'too many attempts';
    if (counted.some((entry) => sentAt(entry) >= deadline)) return 'a late answer counted';
    if (approvers.size !== said('yes').length) return 'a vote counted twice, or from someone who may not vote';
    if ((request.decision === 'approve') !== (approvers.size === terms.quorum)) return 'approval without its quorum';
    if ((request.decision === 'reject') !== (said('no').length === 1)) return "a rejection that is not a person's no";
    if (said('no').length + said('edit').length + Number(approvers.size >= terms.quorum) > 1) return 'two decisions';
    if (request.votes.length !== approvers.size) return 'a counted vote was lost';
  }
  for (const entry of log) {
    const { event, before, after, verdict } = entry;
    if (before.some((request, i) => request.status !== 'open' && after[i] !== request))
      return 'a closed request changed';
    const spends = verdict?.reason === 'unrecognised';
    if (spends && !(mayVote(entry) && TEXTS[event.text] === 'junk')) return 'a passer-by spent an attempt';
    if (verdict && verdict.status !== 'counted' && !spends && after !== before) return 'a refused answer had an effect';
  }
  const sent = log.filter(({ verdict }) => verdict).length;
  return record.answers.length + record.moreRefusals === sent ? undefined : 'an answer is not in the record';
}

test('the promises hold in 10,000 random orders of answers, edits, timers and cancellations', () => {
  const endings = new Set();
  const property = fc.property(allTerms, fc.array(events, { maxLength: 30, size: 'max' }), (terms, script) => {
    const played = play(terms, script);
    for (const { decision, status } of played.record.requests) endings.add(decision ?? status);
    expect(brokenPromise(terms, played)).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 10_000 });
  expect([...endings].sort()).toEqual(['approve', 'cancelled', 'edit', 'exceeded_max_retries', 'reject', 'timeout']);
});
