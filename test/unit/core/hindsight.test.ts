import { expect, test } from 'vitest';
import { fitRecord, newRecord, withDisplay } from '../../../workflows/core/record/entries.js';
import {
  areVotesVoid,
  clearedIn,
  evidenceShown,
  lapseOf,
  overrideOf,
} from '../../../workflows/core/record/hindsight.js';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { sizeInBytes } from '../../../workflows/core/values/json.js';
import { currentRecord } from '../../../workflows/format-1/stored.js';

const blank = () => newRecord({ runId: 'refund/1', job: 'refund', key: '1', startedAt: '2027-01-01T10:00:00Z' });
const roundsOf = (...given) =>
  given.map((one, index) => ({ round: index + 1, plan: [], tasks: [], ...(one.origin ? one : { origin: one }) }));
const asked = (round, decision, votes = []) => ({
  kind: 'confirmation',
  status: decision ? 'decided' : 'open',
  ...{ round, decision, votes },
});
const approved = (round) => asked(round, 'approve', ['ann']);
const STANDS = { origin: 'recheck', approvalStands: true };

test.each([
  ['an approval that was acted on', ['agents'], [approved(1)], [false]],
  ['a lapse, and a second approval', ['agents', 'recheck'], [approved(1), approved(2)], [2, false]],
  ['two lapses', ['agents', 'recheck', 'recheck'], [approved(1), approved(2), asked(3)], [2, 3, false]],
  ['a lapse after two stages', ['agents', 'recheck'], [approved(1), approved(1)], [2, 2]],
  ['a first stage while the second is open', ['agents'], [approved(1), asked(1)], [false, false]],
  [
    'an edit in the second stage',
    ['agents', 'edit', 'recheck'],
    [approved(1), asked(1, 'edit'), approved(2)],
    [true, false, 3],
  ],
  ['one vote of two, and a rejection', ['agents'], [asked(1, 'reject', ['ann'])], [true]],
  ['a change that voids nothing', ['agents', STANDS, 'agents'], [approved(1)], [false]],
  ['such a change, and then a lapse', ['agents', STANDS, 'agents', 'recheck'], [approved(1)], [4]],
])('votes are void, or lapse in a round, as they should: %s', (_, rounds, requests, expected) => {
  const record = { ...blank(), rounds: roundsOf(...rounds), requests };
  expect(requests.map((one) => lapseOf(record, one)?.round ?? areVotesVoid(record, one))).toEqual(expected);
});

test("past the record's limit, the oldest requests lose their facts, and none shows another's", () => {
  const record = blank();
  for (let round = 1; round <= 12; round++) {
    const facts = { order: { round, text: 'x'.repeat(200_000) } };
    Object.assign(record, withDisplay(record, { facts, evidence: [] }));
    record.requests.push(approved(round));
  }
  const fitted = fitRecord(record);
  expect(sizeInBytes(fitted)).toBeLessThanOrEqual(BOUNDS.recordBytes);
  const shown = fitted.requests.map((request) => evidenceShown(fitted, request)?.facts.order.round);
  expect(shown).toEqual([undefined, undefined, undefined, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
});

test('a record of 0.1.0 gives its facts only to the requests after the last reading of the sources', () => {
  const requests = [asked(1, 'send_back'), asked(2, 'edit'), approved(3)];
  const record = currentRecord({ ...blank(), format: 1, rounds: roundsOf('agents', 'agents', 'edit'), requests });
  expect(record.requests.map((request) => evidenceShown(record, request) !== undefined)).toEqual([false, true, true]);
});

test('an override covers the problems that its case asked about, and no later one', () => {
  const problems = [{ message: 'It has shipped.' }, { message: 'The tone is rude.' }];
  const requests = [
    { kind: 'case', round: 1, question: 'It has shipped.', decision: 'override', decidedBy: ['ann'] },
    { kind: 'case', round: 1, question: 'The tone is rude.' },
  ];
  const overriders = problems.map((problem) => overrideOf({ requests }, { round: 1 }, problem)?.decidedBy);
  expect(overriders).toEqual([['ann'], undefined]);
});

test("a reviewer's criterion is not said to be ruled out", () => {
  expect(clearedIn({ criteria: ['polite'] }, { passed: ['too_much', 'polite'] })).toEqual({
    ruledOut: ['too_much'],
    met: ['polite'],
  });
});
