import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { auditRowsOf } from '../../../client/audit/rows.js';
import { storyOf } from '../../../worker/cli/output/story.js';
import { openRequest, spendAttempt } from '../../../workflows/core/approval/request.js';
import { tellingOf } from '../../../workflows/core/record/event-sentences.js';
import { eventsOf } from '../../../workflows/core/record/events.js';
import { currentRecord } from '../../../workflows/format-1/stored.js';
import { at, finishedRun, waitingRun } from '../cli/record.js';

const ofType = (record, wanted) => eventsOf(record).filter(({ type }) => type === wanted);

/** Attempt N begins at second 10 × N. */
function silentRun(approvers, backup, attempts) {
  const subject = { id: 'k7m2x9qp', kind: 'confirmation', question: 'Pay?', allowed: ['approve'], round: 2 };
  const terms = { approvers, backup, quorum: 1, maxAttempts: 4, timeoutMs: 10_000 };
  let request = openRequest(subject, terms, Date.parse(at(10)));
  for (let next = 2; next <= attempts; next++) request = spendAttempt(request, 'silence', Date.parse(at(10 * next)));
  return { ...waitingRun(), requests: [request] };
}

describe('a backup approver', () => {
  test('is first named at the attempt at which they join, in the story and in the export', () => {
    const record = silentRun(['lead'], { approvers: ['deputy'], fromAttempt: 3 }, 4);
    const naming = (items) => items.filter((item) => JSON.stringify(item).includes('deputy'));
    expect(naming(storyOf(record))).toMatchObject([
      { at: at(30), lines: ['  Asked again after a silence, attempt 3 of 4; now also asked deputy'] },
    ]);
    expect(naming(auditRowsOf(record, at(50)))).toMatchObject([
      { at: at(30), event: 'asked', attempt: 3, who: 'lead, deputy' },
      { at: at(40), event: 'asked', attempt: 4 },
    ]);
  });

  test('each attempt names exactly those who could answer in it, however the lists overlap', () => {
    const people = fc.shuffledSubarray(['ann', 'bo', 'cy', 'group:leads'], { minLength: 1 });
    const attempt = fc.integer({ min: 1, max: 4 });
    fc.assert(
      fc.property(people, people, attempt, attempt, (approvers, backups, fromAttempt, attempts) => {
        const after = (count) => silentRun(approvers, { approvers: backups, fromAttempt }, count);
        const truth = Array.from({ length: attempts }, (_, index) => after(index + 1).requests[0].approvers);
        expect(ofType(after(attempts), 'request')[0].who).toEqual(truth[0]);
        expect(ofType(after(attempts), 'asked').map(({ who }) => who)).toEqual(truth);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test.each([
    [['lead'], ['lead', 'deputy'], []],
    [['lead', 'cfo'], ['deputy', 'cfo'], []],
    [['lead', 'cfo'], ['cfo', 'deputy'], ['cfo']],
  ])('is told apart from %j in a record of 0.1.0 whose backup is %j', (approvers, backups, voters) => {
    const backup = { approvers: backups, fromAttempt: 3 };
    const record = silentRun(approvers, backup, 3);
    record.requests[0].backup = backup;
    record.answers = voters.map((by) => ({ ...finishedRun().answers[1], by, at: at(15) }));
    expect(ofType(record, 'request')[0].who).toEqual(approvers);
    expect(ofType(record, 'asked')[2].joined).toEqual(['deputy']);
  });
});

describe('a lapse', () => {
  function lapsedRun(reason) {
    const run = finishedRun();
    const round = { ...run.rounds[1], round: 3, origin: 'recheck', plan: [], endedAt: at(5) };
    const again = { ...waitingRun().requests[0], id: 'again234', round: 3, reason, openedAt: at(5) };
    const requests = [...run.requests, ...(reason ? [{ ...again, attempts: [], notices: [] }] : [])];
    return currentRecord({ ...waitingRun(), answers: run.answers, rounds: [...run.rounds, round], requests });
  }

  test('stands with its cause between the approval and the new request', () => {
    const record = lapsedRun('The approval lapsed and nothing was done, because its facts changed: paid is now 90.');
    const rows = auditRowsOf(record, at(9)).filter((row) => row.at === at(5));
    expect(rows.map(({ event }) => event).join(' ')).toBe(
      'answer request_closed lapse plan attempt draft check request',
    );
    expect(rows[2]).toMatchObject({ round: 3, message: 'Its facts changed: paid is now 90.' });
    expect(storyOf(record).map(({ lines }) => lines)).toContainEqual([
      'The approval lapsed, and nothing was done',
      '  | Its facts changed: paid is now 90.',
    ]);
  });

  test('is shown where the policy asked nobody again', () => {
    expect(ofType(lapsedRun(undefined), 'lapse').map(tellingOf)).toMatchObject([{ details: ['Its facts changed.'] }]);
  });
});

test('an event without a message of its own is exported with its sentence, and no other is', () => {
  const rows = auditRowsOf({ ...finishedRun(), moreRefusals: 3 }, at(9));
  const messageOf = (wanted) => rows.find(({ event }) => event === wanted).message;
  expect(messageOf('more_refusals')).toBe('3 more answers refused, and not listed');
  expect(messageOf('action_outcome')).toBeUndefined();
});
