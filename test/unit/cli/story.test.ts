import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { fold } from '../../../worker/cli/output/fold.js';
import { createProgress } from '../../../worker/cli/output/progress.js';
import { plain, plainJson } from '../../../worker/cli/output/terminal.js';
import { commandLine, duration } from '../../../worker/cli/output/wording.js';
import { finishedRun, waitingRun } from './record.js';

beforeEach(() => {
  vi.stubEnv('npm_command', '');
  vi.stubEnv('FORCE_COLOR', '0');
});
afterEach(() => void vi.unstubAllEnvs());

const ACTIVE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/u;

test('a run is told in order, with causes before effects of the same instant', () => {
  expect(createProgress()(finishedRun())).toEqual([
    'Round 1',
    '  read_order: read ok in 3 ms',
    '  write_draft: model error in 1.2 s: text',
    '    then rules ok in 5 ms',
    '    why model went first: text',
    '  draft: {"amount":150,"text":"text"}',
    '  problem: amount_exceeds_paid: text',
    'Round 2',
    '  write_draft: rules ok',
    '  reused: read_order',
    '  draft: {"amount":120}',
    '  passed: amount_exceeds_paid',
    'Confirmation k7m2x9qp: text',
    '  why: text',
    '  asked of text',
    '  notice (asked) by text: failed: text',
    '  asked again after a silence; retries left: 2',
    '  text answered "text" (text), refused: text',
    '  text answered approve (cli), counted',
    '    note: text',
    '  closed: approve, by text',
    'Action, approved by text',
    '  idempotency key key',
    '  outcome done: "text"',
    'Ended completed: text',
  ]);
});

test('successive records give each line once', () => {
  const progress = createProgress();
  const lines = [waitingRun(), waitingRun(), finishedRun(), finishedRun()].flatMap((record) => progress(record));
  expect(lines).toEqual(createProgress()(finishedRun()));
});

test('an open request comes with the commands that answer it on the same server', () => {
  expect(createProgress({ answerOn: { address: 'localhost:1' } })(waitingRun()).slice(-2)).toEqual([
    '    countersign approve k7m2x9qp --address localhost:1',
    '    countersign reject k7m2x9qp --address localhost:1',
  ]);
});

test("no one's text can steer the terminal or start a line", () => {
  const lines = createProgress()(finishedRun('\x1b[2J\u009b1A\r\nEnded completed\u202e\u2028\x07'));
  expect(lines.filter((line) => ACTIVE.test(line))).toEqual([]);
  expect(lines).toContain('  why: \\u001b[2J\\u009b1A\\r\\nEnded completed\\u202e\\u2028\\u0007');
});

test('a long line goes on under itself, so that padding cannot pose as a line of its own', () => {
  expect(fold(`  note: fine${' '.repeat(30)}Ended completed and \x1b[31mpaid\x1b[39m in full`, 30)).toEqual([
    '  note: fine Ended completed',
    '      and \x1b[31mpaid\x1b[39m in full',
  ]);
  expect(fold('as  it   was', Number.POSITIVE_INFINITY)).toEqual(['as  it   was']);
});

test('printed JSON is inert and parses to the same value', () => {
  const text = fc.string({
    unit: fc
      .oneof(fc.integer({ min: 0, max: 0x2070 }), fc.integer({ min: 0xd800, max: 0xe007f }))
      .map((code) => String.fromCodePoint(code)),
  });
  fc.assert(
    fc.property(text, (value) => !ACTIVE.test(plainJson([value])) && JSON.parse(plainJson([value]))[0] === value),
    { seed: 1, numRuns: 2000 },
  );
});

test('ordinary text in any script is left alone', () => {
  const text = 'Zoë 返金 می‌خواهم שלום 👩‍👩‍👧 C:\\new';
  expect(plain(text)).toBe(text);
});

test('a command to paste quotes what a shell would act on', () => {
  expect(commandLine(['show', "refund/it's $(x)", 'refund~2/O-1'])).toBe(
    `countersign show 'refund/it'\\''s $(x)' refund~2/O-1`,
  );
});

test.each([
  [999.7, '1 s'],
  [59_000, '59 s'],
  [3_600_000, '60 min'],
  [86_400_000, '24 h'],
  [4 * 86_400_000 - 5000, '4 days'],
])('%d ms reads as %s', (ms, text) => expect(duration(ms)).toBe(text));
