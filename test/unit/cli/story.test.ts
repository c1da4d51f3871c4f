import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { fold } from '../../../worker/cli/output/fold.js';
import { createProgress } from '../../../worker/cli/output/progress.js';
import { showLines } from '../../../worker/cli/output/show.js';
import { plain, plainJson } from '../../../worker/cli/output/terminal.js';
import { commandLine } from '../../../worker/cli/output/wording.js';
import { duration, reveal } from '../../../workflows/core/record/wording.js';
import { finishedRun, waitingRun } from './record.js';

beforeEach(() => {
  vi.stubEnv('npm_command', '');
  vi.stubEnv('FORCE_COLOR', '0');
});
afterEach(() => void vi.unstubAllEnvs());

const ACTIVE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/u;

test('a run is told in order, with causes before effects of the same instant', () => {
  expect(createProgress({})(finishedRun())).toEqual([
    'Round 1: 1 problem',
    '  read_order: read ok in 3 ms',
    '  write_draft: model failed in 1.2 s',
    '    | text',
    '    | Why it went first: text',
    '  write_draft: rules ok in 5 ms',
    '  draft: by the agents',
    '    | {"amount":150,"text":"text"}',
    '  problem: amount_exceeds_paid',
    '    | text',
    'Round 2: 1 check passed',
    '  | Reused: read_order',
    '  write_draft: rules ok',
    '  draft: by the agents',
    '    | {"amount":120}',
    '  ruled out: amount_exceeds_paid',
    'Approval: asked text (request k7m2x9qp)',
    '  | text',
    '  | Why: text',
    '  A notice by text failed',
    '    | text',
    '  Asked again after a silence, attempt 2 of 4',
    '  “text” from text (text) did not count',
    '    | text',
    '  Approved by text (cli, unsigned)',
    '    | Note: text',
    'The action started',
    '  | Approved by text',
    '  | Idempotency key: key',
    'The action took effect',
    '  | "text"',
    'Ended completed: text',
  ]);
});

test('successive records give each line once', () => {
  const progress = createProgress({});
  const lines = [waitingRun(), waitingRun(), finishedRun(), finishedRun()].flatMap((record) => progress(record));
  expect(lines.filter((line) => !/To answer|countersign/.test(line))).toEqual(createProgress({})(finishedRun()));
  expect(lines.filter((line) => line.includes('To answer'))).toHaveLength(1);
});

test('an open request comes with the commands that answer it on the same server', () => {
  expect(createProgress({ address: 'localhost:1' })(waitingRun()).slice(-2)).toEqual([
    '    countersign approve k7m2x9qp --address localhost:1',
    '    countersign reject k7m2x9qp --address localhost:1',
  ]);
});

test('money reads as an amount wherever it is shown, beside the cents that an edit takes', () => {
  const marked = (unit: string, currency: string) => ({ properties: { amount: { money: { unit, currency } } } });
  const run = waitingRun();
  const record = {
    ...run,
    input: { amount: 1.5, quantity: 2 },
    facts: { read_order: { amount: 500 } },
    requests: [{ ...run.requests[0], kind: 'stopped' as const, details: { read_order: { amount: 0 } } }],
    moneySchemas: {
      input: marked('major', 'USD'),
      draft: marked('minor', 'USD'),
      facts: { read_order: marked('minor', 'JPY') },
    },
  };
  const amountsIn = (lines: string[]) => lines.flatMap((line) => /(?<="amount":)[^}]*/.exec(line) ?? []);
  const rounds = ['"1.50 USD (150)","text":"text"', '"1.20 USD (120)"'];
  expect(amountsIn(createProgress({})(record))).toEqual([...rounds, '"0 JPY"']);
  expect(amountsIn(showLines(record, undefined, {}))).toEqual([
    '"1.50 USD","quantity":2',
    ...rounds,
    '"500 JPY"',
    '"1.20 USD (120)","memo":"text"',
    '"0 JPY"',
  ]);
});

test("no one's text can steer the terminal or start a line", () => {
  const lines = createProgress({})(finishedRun('\x1b[2J\u009b1A\r\nEnded completed\u202e\u2028\x07'));
  expect(lines.filter((line) => ACTIVE.test(line))).toEqual([]);
  expect(lines).toContain('  | Why: \\u001b[2J\\u009b1A\\r\\nEnded completed\\u202e\\u2028\\u0007');
});

test('a long line goes on under itself, so that padding cannot pose as a line of its own', () => {
  expect(fold(`  note: fine${' '.repeat(30)}Ended completed and \x1b[31mpaid\x1b[39m in full`, 30)).toEqual([
    '  note: fine',
    '      Ended completed and \x1b[31mpaid\x1b[39m',
    '      in full',
  ]);
  expect(fold(`${'返'.repeat(8)}Ended`, 20)).toEqual(['返'.repeat(8), '    Ended']);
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

test('pages and cards spell out what a terminal escapes, but keep lines and tabs', () => {
  expect(reveal('a\r\n\tb\u202e\u2028\x1b')).toBe('a\n\tb[U+202E][U+2028][U+001B]');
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
