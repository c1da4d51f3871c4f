import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { auditRowsOf } from '../../../client/audit/rows.js';
import { createProgress } from '../../../worker/cli/output/progress.js';
import { showLines } from '../../../worker/cli/output/show.js';
import { eventsOf } from '../../../workflows/core/record/events.js';
import { at, finishedRun, waitingRun } from './record.js';

beforeEach(() => {
  vi.stubEnv('npm_command', '');
  vi.stubEnv('FORCE_COLOR', '0');
});
afterEach(() => void vi.unstubAllEnvs());

const rule = { limit: 'refund/daily', max: 1000, perMs: 86_400_000, countsRuns: false };

test('what an action held and what it reported late are told and exported', () => {
  const record = finishedRun();
  record.claim = { locks: ['order:1', 'order:2'], spends: [{ rule, by: 'ann', amount: 120 }] };
  record.action.late = { at: at(6), outcome: 'done' };
  expect(createProgress({})(record)).toEqual(
    expect.arrayContaining([
      '  locks: order:1, order:2',
      '  limit: 120 against refund/daily (1000 per day), for ann',
      'After its attempt had been given up, the action reported success',
    ]),
  );
  const events = auditRowsOf(record, at(9)).map(({ event }) => event);
  expect(events.slice(events.indexOf('action'), events.indexOf('action_outcome'))).toEqual([
    'action',
    'lock',
    'lock',
    'spend',
    'late_result',
  ]);
});

test.each([
  ['stop', 'It was stopped before its action, and nothing was done.', 'over_limit'],
  ['stop', 'It needs approval, because of a limit on automatic runs. 20 more would pass it.', undefined],
  ['lapse', 'The approval lapsed and nothing was done, because its facts changed.', 'amount_exceeds_paid'],
])('a %s is told for "%s"', (type, reason, code) => {
  const record = finishedRun();
  Object.assign(record.rounds[1], {
    origin: 'recheck',
    reason,
    stopped: type === 'stop',
    problems: code ? [{ code, message: code }] : [],
  });
  const told = eventsOf(record).filter((event) => ['stop', 'lapse'].includes(event.type));
  expect(told).toMatchObject([{ type }]);
});

test('a run that waits says once behind which run, as plain text', () => {
  const progress = createProgress({});
  const behind = (runId) => ({ ...waitingRun(), requests: [], waitingFor: { lock: 'order:1', runId } });
  expect(progress(behind('refund/A'))).toContain('Waiting behind refund/A, which holds the lock order:1');
  expect(progress(behind('refund/A'))).toEqual([]);
  expect(progress(behind('refund/B'))).toContain('  To see why: countersign show refund/B');
  expect(showLines(behind('refund/\u001b[2J'), undefined, {}).join('')).not.toContain('\u001b');
});
