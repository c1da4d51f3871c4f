import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decisionOf, readAnswer } from '../../../workflows/core/approval/answer.js';
import { earlierRunIdsOf, jobOfRun, reviewIdOf, runIdOf } from '../../../workflows/core/protocol/names.js';
import { fitRecord, newRecord } from '../../../workflows/core/record/entries.js';
import { attemptsLeft, backoffBefore, withLost } from '../../../workflows/core/review/attempts.js';
import { planProblems } from '../../../workflows/core/review/plan.js';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { applyChanges, changesBetween, mergeChanges } from '../../../workflows/core/values/changes.js';
import { canonical, shorten, sizeInBytes } from '../../../workflows/core/values/json.js';
import { isAmong } from '../../../workflows/core/values/people.js';

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 500 });
const fields = (values) => fc.dictionary(fc.constantFrom('a', 'b', 'c', '__proto__'), values, { maxKeys: 3 });
const drafts = fields(fc.oneof(fc.nat(3), fc.array(fc.nat(3), { maxLength: 2 }), fields(fc.nat(3))));

test.each([
  ...['y', 'Y', ' yes\r\n', 'ｙ', 'ＹＥＳ', '\u3000yes', 'approve'].map((text) => [text, 'approve']),
  ...['n', 'No ', 'ｎ', 'reject'].map((text) => [text, 'reject']),
  ...['send back', 'Send-Back'].map((text) => [text, 'send_back']),
  ...['', 'yy', 'yes please', 'y n', 'ok', 'constructor'].map((text) => [text, undefined]),
])('%j means %s', (text, decision) => expect(decisionOf(text)).toBe(decision));

test('no payload makes reading an answer throw, and only a whole one passes', () => {
  const keys = fc.constantFrom('requestId', 'answer', 'by', 'groups', 'note', 'draft', 'rounds', 'sentAt', 'id');
  holds(fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.oneof(fc.string(), fc.jsonValue()))), (payload) => {
    const { malformed, by, requestId, atMs } = readAnswer(payload, 1000);
    return Boolean(malformed || (by && requestId)) && atMs <= 1000;
  });
});

test('a name that looks like a group is not that group', () => {
  expect(isAmong({ name: 'group:finance' }, ['group:finance'])).toBe(false);
  expect(isAmong({ name: 'x', groups: [' Finance'] }, ['group:finance'])).toBe(true);
});

test('the changes between two drafts turn one into the other, also when merged', () => {
  holds(drafts, drafts, drafts, (first, second, third) => {
    const changes = mergeChanges(changesBetween(first, second), changesBetween(second, third));
    expect(canonical(applyChanges(first, changes))).toBe(canonical(third));
  });
});

test('a plan passes exactly when each step follows what it needs and the draft is last', () => {
  const needs = { a: [], b: ['a'], c: [], draft: ['b'] };
  const spec = { steps: Object.entries(needs).map(([name, needs]) => ({ name, needs })), draft: 'draft' };
  const plans = fc.oneof(
    fc.shuffledSubarray(['a', 'b', 'c', 'x']).map((plan) => [...plan, 'draft']),
    fc.shuffledSubarray(['a', 'b', 'draft']),
  );
  holds(plans, (plan) => {
    const sound = /^c?ac?bc?draft$/.test(plan.join(''));
    expect(planProblems(plan, spec).length === 0).toBe(sound);
  });
});

test.each([
  [[], 3],
  [['error'], 2],
  [['error', 'unknown', 'error'], 0],
  [['invalid_output'], 0],
])('after %j an agent has %i of 3 attempts left', (results, left) => {
  const attempts = [{ agent: 'other', result: 'error' }, ...results.map((result) => ({ agent: 'a', result }))];
  expect(attemptsLeft(attempts, 'a', 3)).toBe(left);
});

test('backoff doubles up to a minute, and yields to Retry-After', () => {
  const after = (count) => backoffBefore(withLost([], 'a', count), 'a', { backoffMs: 1000 });
  expect([0, 1, 2, 3, 9].map(after)).toEqual([0, 1000, 2000, 4000, 60_000]);
  expect(backoffBefore([{ agent: 'a', retryAfterMs: 7000 }], 'a', { backoffMs: 1000 })).toBe(7000);
});

test('shortened text fits, and stays well formed', () => {
  holds(fc.string({ unit: 'grapheme' }), fc.integer({ min: 1, max: 9 }), (text, most) => {
    const short = shorten(text, most);
    return short.length <= most && short.isWellFormed();
  });
});

test("a run's id leads back to its job, and no two runs share one", () => {
  const runs = fc.tuple(
    fc.constantFrom('a', 'a.2'),
    fc.constantFrom('k', '2/k', '~2/k', 'k~2'),
    fc.integer({ min: 1, max: 2 }),
  );
  holds(runs, runs, (one, other) => {
    expect(jobOfRun(runIdOf(...one))).toBe(one[0]);
    expect(runIdOf(...one) === runIdOf(...other)).toBe(canonical(one) === canonical(other));
  });
});

test('ids fit in 255 bytes, stay as they are where they did, and lead to earlier generations', () => {
  const keys = fc.tuple(
    fc.constantFrom('k', 'я', '注', '🙏'),
    fc.integer({ min: 1, max: 80 }),
    fc.constantFrom('', 'k'.repeat(79)),
  );
  holds(fc.constantFrom('a', 'a'.repeat(64)), keys, (job, [letter, count, rest]) => {
    const key = letter.repeat(count) + rest;
    const ids = [1, 2, 10].map((generation) => runIdOf(job, key, generation));
    for (const id of [...ids, ...ids.map((id) => reviewIdOf(id, 'abcdefgh'))])
      expect([Buffer.byteLength(id) <= 255, id.isWellFormed()]).toEqual([true, true]);
    expect(ids[0] === `${job}/${key}`).toBe(Buffer.byteLength(`${job}/${key}`) <= 255);
    expect(reviewIdOf(runIdOf(job, `${key}x`), 1)).not.toBe(reviewIdOf(runIdOf(job, `${key}y`), 1));
    expect(earlierRunIdsOf(ids[2], key)).toEqual(expect.arrayContaining([ids[0], ids[1], `${job}/${key}`]));
    expect(earlierRunIdsOf(ids[0], key)).toEqual([]);
  });
});

test("a record of a team's own workflow sheds its oldest requests, but never an open one", () => {
  const request = (index) => ({
    id: `r${index}`,
    status: index ? 'decided' : 'open',
    question: '注'.repeat(2000),
    details: [index],
  });
  const requests = Array.from({ length: 900 }, (_, index) => request(index));
  const answers = requests.map(({ id }) => ({ requestId: id }));
  const fitted = fitRecord({ ...newRecord({ runId: 'r', job: 'j' }), requests, answers });
  expect(sizeInBytes(fitted)).toBeLessThanOrEqual(BOUNDS.recordBytes);
  expect([fitted.requests[0], fitted.requests.at(-1).id]).toEqual([request(0), 'r899']);
  expect([fitted.requestsOmitted + fitted.requests.length, fitted.answers.length]).toEqual([
    900,
    fitted.requests.length,
  ]);
  expect(fitted.reason).toContain(`${fitted.requestsOmitted} oldest requests`);
});

test('a record that outgrows a payload sheds its oldest drafts, and says so', () => {
  const draft = { text: 'x'.repeat(250_000) };
  const rounds = Array.from({ length: 20 }, (_, round) => ({ round, draft, plan: [], tasks: [], problems: [] }));
  const fitted = fitRecord({ ...newRecord({ runId: 'r', job: 'j', key: 'k' }), rounds, draft });
  expect(sizeInBytes(fitted)).toBeLessThanOrEqual(BOUNDS.recordBytes);
  expect([fitted.draft, fitted.rounds[0].draftOmitted, fitted.rounds.at(-1).draft]).toEqual([draft, true, draft]);
});
