import { expect, test } from 'vitest';
import { judgeSoak } from '../soak/verdict.js';

const CLEAN = { duplicateActions: 0, unapprovedActions: 0, staleActions: 0, overLimit: 0, lostAnswers: 0, stuck: 0 };
const TICKET = { ticket: 'T', generation: 1, orderId: 'O', account: 'A', amount: 600 };

/** A line is "WHO ANSWER HEARD RECORDED". By default an answer is heard as counted, and recorded as it was heard. */
function diary(status, lines, { quorum = 1, action = undefined, ...input } = {}) {
  const sent = lines.map((line, index) => {
    const { says, ...more } = typeof line === 'string' ? { says: line } : line;
    const [by, answer, heard = 'counted', recorded = heard] = says.split(' ');
    const kind = answer.endsWith('done') ? 'outcome' : 'confirmation';
    const seen = { requestId: kind, kind, shown: { amount: 600, revision: 0 }, revision: 0, atMs: index };
    return { ...seen, by, answer, note: `#${index}`, verdict: { status: heard }, recorded, ...more };
  });
  const answers = sent.flatMap(({ note, recorded }) =>
    recorded === 'nothing' ? [] : { note, verdict: { status: recorded } },
  );
  return { input: { ...TICKET, quorum, ...input }, sent, record: status && { status, answers, action } };
}

const payment = (more = {}) => ({ ...TICKET, job: 'refund', atMs: 100, ...more });
const approved = (input = {}) => diary('completed', ['ann yes'], input);
const others = (...changes) => [changes.map(approved), changes.map(payment)];
const outdatedYes = { says: 'ann yes', revision: 1 };
const freshYes = { says: 'ann yes', requestId: 'second', revision: 1, shown: { amount: 600, revision: 1 } };
const takenBack = ['ann yes', 'ann not_done', 'ann done'];

test.each([
  ['paid on a yes', [approved()], [payment()]],
  ['paid on a queued yes that was counted', [diary('completed', ['ann yes queued counted'])], [payment()]],
  ['paid after a queued no lost', [diary('completed', ['ann yes', 'cy no queued already_decided'])], [payment()]],
  ['unpaid on a no', [diary('rejected', ['ann yes', 'cy no'], { quorum: 2 })], []],
  ['unpaid and settled as not done', [diary('action_failed', ['ann yes', 'ann not_done'])], []],
  ['paid late, and people were told', [diary('completed', takenBack, { action: { late: {} } })], [payment()]],
  ['paid on a new yes after a lapse', [diary('completed', [outdatedYes, freshYes])], [payment()]],
  ['paid after a restart', [diary('rejected', ['cy no']), approved({ generation: 2 })], [payment({ generation: 2 })]],
  ['two orders within the cap', ...others({}, { ticket: 'U', orderId: 'P' })],
])('clean: %s', (_name, diaries, payments) => {
  expect(judgeSoak(diaries, payments)).toEqual(CLEAN);
});

test.each([
  ['paid on a refused yes', 'unapprovedActions', [diary('completed', ['ann yes refused'])], [payment()]],
  ['paid on a queued yes, refused', 'unapprovedActions', [diary('completed', ['ann yes queued refused'])], [payment()]],
  [
    'paid although a queued no won',
    'unapprovedActions',
    [diary('rejected', ['cy no queued counted', 'ann yes'])],
    [payment()],
  ],
  [
    'paid although settled as not done',
    'unapprovedActions',
    [diary('action_failed', ['ann yes', 'ann not_done'])],
    [payment()],
  ],
  [
    'paid late, and nobody was asked again',
    'unapprovedActions',
    [diary('action_failed', ['ann yes', 'ann not_done'], { action: { late: {} } })],
    [payment()],
  ],
  [
    'a payment for an order nobody asked about',
    'unapprovedActions',
    [approved()],
    [payment(), payment({ ticket: 'U', orderId: 'P' })],
  ],
  ['paid before the yes', 'unapprovedActions', [approved()], [payment({ atMs: -1 })]],
  ['paid another amount', 'unapprovedActions', [approved()], [payment({ amount: 601 })]],
  ["paid on a stranger's yes", 'unapprovedActions', [diary('completed', ['stranger yes'])], [payment()]],
  [
    'paid on one person twice',
    'unapprovedActions',
    [diary('completed', ['ann yes', 'ann yes'], { quorum: 2 })],
    [payment()],
  ],
  ['a counted yes that ends failed and unpaid', 'lostAnswers', [diary('failed', ['ann yes'])], []],
  ['a queued yes that ends failed and unpaid', 'lostAnswers', [diary('failed', ['ann yes queued counted'])], []],
  ['completed and unpaid', 'lostAnswers', [approved()], []],
  [
    'a counted yes that the record lacks',
    'lostAnswers',
    [diary('completed', ['ann yes counted nothing'])],
    [payment()],
  ],
  ['paid under two generations', 'duplicateActions', ...others({}, { generation: 2, orderId: 'P' })],
  ['paid on facts that had changed', 'staleActions', [diary('completed', [outdatedYes])], [payment()]],
  ["paid past an order's balance", 'staleActions', ...others({}, { ticket: 'U' })],
  ['paid past the cap', 'overLimit', ...others({}, { ticket: 'U', orderId: 'P' }, { ticket: 'V', orderId: 'Q' })],
  ['never ended', 'stuck', [diary(undefined, ['ann yes'])], []],
  ['ended before anyone decided', 'stuck', [diary('failed', [])], []],
])('%s counts as one of %s', (_name, count, diaries, payments) => {
  expect(judgeSoak(diaries, payments)).toEqual({ ...CLEAN, [count]: 1 });
});
