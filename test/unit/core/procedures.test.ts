/** Stages and several actions under random answers and outcomes, judged from outside. */

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { endingOf, mayStand, nextTurn, progressOf, withCall } from '../../../workflows/core/acting/procedure.js';
import { votesSuffice } from '../../../workflows/core/acting/standing.js';
import { readAnswer } from '../../../workflows/core/approval/answer.js';
import { judge } from '../../../workflows/core/approval/judge.js';
import { iso, openRequest } from '../../../workflows/core/approval/request.js';
import { canBeMet } from '../../../workflows/core/approval/stages.js';
import { enter, newRecord } from '../../../workflows/core/record/entries.js';
import { eventsOf } from '../../../workflows/core/record/events.js';

const PEOPLE = ['ann', 'bo', 'cy', 'di', 'agent'];
const blankRecord = () => newRecord({ runId: 'r', job: 'j', requester: 'agent', startedAt: iso(0) });
const stage = fc.record({
  approvers: fc.shuffledSubarray(PEOPLE, { minLength: 2 }),
  quorum: fc.integer({ min: 1, max: 2 }),
  maxAttempts: fc.constant(1),
  timeoutMs: fc.constant(1000),
});
const someStages = fc.array(stage, { minLength: 1, maxLength: 3 });

/** Tries every way to seat these people. */
function canSeat([seat, ...rest], people) {
  return (
    !seat ||
    people.some(
      (one) =>
        seat.includes(one) &&
        canSeat(
          rest,
          people.filter((other) => other !== one),
        ),
    )
  );
}
const seatsOf = (stages) => stages.flatMap(({ approvers, quorum }) => Array(quorum).fill(approvers));

test('stages can be met, and votes suffice, exactly when different people can fill every seat', () => {
  const property = fc.property(someStages, fc.array(fc.constantFrom(...PEOPLE)), (stages, voters) => {
    const without = (people) => people.filter((name) => name !== 'agent');
    const votes = voters.map((by) => ({ by, attempt: 1 }));
    expect(canBeMet(stages, 'agent')).toBe(canSeat(seatsOf(stages), without(PEOPLE)));
    expect(votesSuffice(votes, { auto: false, stages }, stages[0], 'agent')).toBe(
      canSeat(seatsOf(stages), without(voters)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test("in any order of answers, a stage counts only its own approvers, and nobody's yes counts twice", () => {
  const answer = fc.record({
    by: fc.constantFrom(...PEOPLE, ' ANN'),
    answer: fc.constantFrom(...Array(20).fill('yes'), 'no'),
    stagesAway: fc.constantFrom(0, 0, 0, -1, 1),
  });
  const endings = new Set();
  const property = fc.property(someStages, fc.array(answer, { maxLength: 25, size: 'max' }), (stages, answers) => {
    const record = blankRecord();
    const counted = [];
    const ask = () => {
      const index = record.requests.length;
      const stage = { number: index + 1, of: stages.length, approvedBy: record.requests.flatMap(({ votes }) => votes) };
      const subject = { id: `s${index}`, kind: 'confirmation', question: '?', requester: 'agent', stage };
      record.requests.push(openRequest({ ...subject, allowed: ['approve', 'reject'] }, stages[index], 0));
    };
    ask();
    for (const { stagesAway, ...said } of answers) {
      const index = record.requests.length - 1 + stagesAway;
      const read = readAnswer({ ...said, requestId: `s${index}` }, 1);
      const judgement = judge(record, read, 1);
      Object.assign(record, enter(record, read, judgement));
      if (judgement.verdict.status === 'counted') counted.push({ ...read, index });
      if (record.requests.at(-1).decision === 'approve' && record.requests.length < stages.length) ask();
    }
    const { decision } = record.requests.at(-1);
    const yeses = counted.filter(({ answer }) => answer === 'yes');
    const isFilled = ({ quorum }, index) => yeses.filter((yes) => yes.index === index).length === quorum;
    endings.add(`${decision} ${record.requests.length}`);
    expect(new Set(['agent', ...yeses.map(({ by }) => by)]).size).toBe(yeses.length + 1);
    expect(counted.every(({ by, index }) => stages[index].approvers.includes(by))).toBe(true);
    expect(decision === 'approve').toBe(stages.every(isFilled));
    expect(counted.slice(0, -1).every(({ answer }) => answer === 'yes')).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
  expect([...endings]).toEqual(expect.arrayContaining(['approve 3', 'reject 2', 'undefined 2']));
});

/** Each move is what happens to the next call: it goes through, or it is refused and a person then says the move. */
function play(undoables, moves) {
  const actions = undoables.map((undoable, index) => ({ name: String(index), undoable, status: 'pending' }));
  let record = { ...blankRecord(), actions };
  let undoing = false;
  const [calls, effects] = [[], []];
  for (let turn = nextTurn(record, false); turn; turn = nextTurn(record, undoing)) {
    const move = moves[calls.length] ?? 'done';
    const call = { ...turn, startedAt: iso(calls.push(turn)), approvedBy: [] };
    record = withCall(record, { ...call, outcome: 'unknown' });
    expect(mayStand(record)).toBe(true);
    record = withCall(record, { ...call, outcome: move === 'done' ? 'done' : 'not_done' });
    if (move === 'done') effects.push(turn);
    if (move === 'reject') break;
    if (move === 'skip') record.actions[turn.name][undoing ? 'keptBy' : 'skippedBy'] = 'ann';
    undoing ||= move === 'undo';
  }
  return { record, calls, effects };
}

test('actions take effect once and in order, undos in reverse, and the ending and the events say what happened', () => {
  const move = fc.constantFrom('done', 'done', 'done', 'done', 'retry', 'skip', 'undo', 'reject');
  const endings = new Set();
  const property = fc.property(
    fc.array(fc.boolean(), { minLength: 2, maxLength: 5 }),
    fc.array(move),
    (undoables, moves) => {
      const { record, calls, effects } = play(undoables, moves);
      const [done, undone] = [undefined, true].map((undo) =>
        effects.filter((one) => one.undo === undo).map(({ name }) => name),
      );
      const standing = done.filter((name) => !undone.includes(name));
      expect(effects.map(({ name }) => name)).toEqual([
        ...[...new Set(done)].sort(),
        ...[...new Set(undone)].sort().reverse(),
      ]);
      expect(undone.every((name) => done.includes(name) && undoables[name])).toBe(true);
      expect(progressOf(record).flatMap(({ name, status }) => (status === 'done' ? name : []))).toEqual(standing);
      expect(mayStand(record)).toBe(standing.length > 0);

      const nothingLeft = done.length > 0 ? 'undone' : 'action_failed';
      const truth =
        standing.length === undoables.length ? 'completed' : standing.length > 0 ? 'partly_done' : nothingLeft;
      expect(endingOf(record).status).toBe(truth);
      endings.add(truth);
      const kindsOf = ({ name, undo }) => [
        `${undo ? 'undo' : 'action'} ${name}`,
        `${undo ? 'undo' : 'action'}_outcome ${name}`,
      ];
      const told = eventsOf(record).map(({ type, note, subject }) => `${type} ${note ?? subject}`);
      expect(told.slice(1)).toEqual(calls.flatMap(kindsOf));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 400 });
  expect(endings.size).toBe(4);
});
