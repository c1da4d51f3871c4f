import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, expect, test } from 'vitest';
import { parseJson } from '../../../worker/cli/input/parse-json.js';
import { readJson } from '../../../worker/cli/input/read-json.js';
import { linesOf } from '../../../worker/cli/input/read-text.js';
import { moment, oneOf, wholeNumber } from '../../../worker/cli/options.js';

const folder = mkdtempSync(join(tmpdir(), 'countersign-input-'));
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
function fileWith(content: string | Buffer) {
  const file = join(folder, `${files++}.json`);
  writeFileSync(file, content);
  return file;
}
const linesIn = (content: string) => Readable.from(linesOf(fileWith(content))).toArray();

test('a file saved on Windows reads like a clean one', async () => {
  expect(await readJson(fileWith('\ufeff{\r\n  "name": "Zoë"\r\n}\r\n\r\n'))).toEqual({ name: 'Zoë' });
});

test.each([' {"a": 1} ', '[1]', '"text"', '-1.5', 'null'])('%s is JSON text, not a file', async (text) => {
  expect(await readJson(text)).toEqual(JSON.parse(text));
});

test.each([
  ['a missing file', () => 'nothing.json', /nothing.json: there is no such file/],
  ['a folder', () => folder, /it is a folder/],
  ['an empty file', () => fileWith(' \n'), /is empty/],
  ['Latin-1', () => fileWith(Buffer.from('"Zoë"', 'latin1')), /not UTF-8/],
  ['UTF-16', () => fileWith(Buffer.from('\ufeff{}', 'utf16le')), /not UTF-8/],
  ['quotes that a shell took away', () => '{orderId:O-17}', /not valid JSON.*double quotes/],
  [
    'a comma too many',
    () => fileWith('{\n  "a": 1,\n}'),
    /property name expected at line 3, column 1 \(found "}"\)\.$/,
  ],
  ['a Markdown fence', () => fileWith('```json\n{}\n```'), /invalid symbol at line 1, column 1 \(found "```json"\)\.$/],
  ['JSON Lines', () => fileWith('{}\n{}\n'), /not valid JSON.*Add --lines/],
  [
    'a number that would be rounded',
    () => '{"iban": 12345678901234567890}',
    /12345678901234567890 in "iban" cannot.*quotes\.$/,
  ],
  ['a decimal that would be rounded', () => '{"ether": 1.000000000000000001}', /in "ether" cannot be kept exactly/],
  ['endless nesting that is cut off', () => fileWith('['.repeat(100_000)), /not valid JSON/],
  ['a huge file', () => fileWith(`"${'x'.repeat(3_000_000)}"`), /limit for one value is 256 KiB/],
  ['endless nesting', () => fileWith('['.repeat(100_000) + ']'.repeat(100_000)), /nested too deeply/],
])('%s is refused by name', async (_name, argument, message) => {
  await expect(readJson(argument(), ' Add --lines.')).rejects.toMatchObject({
    code: 'invalid_input',
    message: expect.stringMatching(message),
  });
});

test('files that were saved on Windows and then joined read like one', async () => {
  const lines = await linesIn(['\ufeff1\r\n', '\ufeff2\r\n', '\ufeff', '\ufeff3'].join(''));
  expect(lines.map(({ text }) => parseJson(text))).toEqual([{ value: 1 }, { value: 2 }, { value: 3 }]);
});

test.each(['\n', '\r\n', '\r'])('lines that end in %j keep the numbers that an editor shows', async (end) => {
  const lines = await linesIn(['\ufeff1', '', ' \t', '"a\u2028b"', '5', ''].join(end));
  expect(lines.map(({ line, text }) => [line, parseJson(text)])).toEqual([
    [1, { value: 1 }],
    [4, { value: 'a\u2028b' }],
    [5, { value: 5 }],
  ]);
});

test('a line end or a character that straddles two reads is still one', async () => {
  const read = 65_536;
  const second = `"${'y'.repeat(read - 3)}é"`;
  const lines = await linesIn(`${'1'.padEnd(read - 1)}\r\n${second}\r\n3`);
  expect(lines.slice(1)).toEqual([
    { line: 2, text: second },
    { line: 3, text: '3' },
  ]);
});

test('a line past the limit is refused, never read in part, and the next one is read', async () => {
  const lines = await linesIn(`{"a":${' '.repeat(3_000_000)}1\n2`);
  expect(lines.map(({ text }) => parseJson(text))).toEqual([
    { error: expect.stringMatching(/too long/) },
    { value: 2 },
  ]);
});

test.each([
  ['start', '2027-01-31', '2027-01-31T00:00:00.000Z'],
  ['end', ' 2027-01-31 ', '2027-02-01T00:00:00.000Z'],
  ['end', '2027-01-31t09:00z', '2027-01-31T09:00:00.000Z'],
  ['start', '2027-01-31 09:00:30.5 +01:00', '2027-01-31T08:00:30.500Z'],
] as const)('the %s of a range at %j is %s', (side, text, expected) => {
  expect(moment(side)(text).toISOString()).toBe(expected);
});

test.each(['01/02/2027', '2027-02-30', '2027-13-01', '2027-01-31T09:00', '2027-01-31T25:00Z', 'yesterday', ''])(
  'the date %j is refused, not guessed',
  (text) => expect(() => moment('start')(text)).toThrow(/Give a day in UTC/),
);

test('a choice is taken in any letter case and spelling of its gap', () => {
  const choose = oneOf(['done', 'not_done']);
  expect([' Not-Done', 'not done', 'NOT_DONE'].map(choose)).toEqual(['not_done', 'not_done', 'not_done']);
  expect(() => choose('dome')).toThrow('Choose one of done, not-done.');
});

test.each(['', '0', '1.5', '1e1', '-1', '21', 'two'])('%j is no whole number from 1 to 20', (text) => {
  expect(() => wholeNumber(1, 20)(text)).toThrow(/from 1 to 20/);
});
