import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAnswer } from '../../activities/agents/llm/read-answer.js';

const WRAPPINGS = [
  (json) => `\ufeff${json}\n`,
  (json) => `\`\`\`json\n${json}\n\`\`\``,
  (json) => `\`\`\`JSON\r\n${json}\r\n\`\`\`\r\n`,
  (json) => `\`\`\`${json}\`\`\``,
  (json) => `Sure! Here's the "refund" [1]: ${json} See https://example.com/{id}.`,
  (json) => `Given {"orderId": 1}, I propose:\n\n\`\`\`json\n${json}\n\`\`\`\nAnything else?`,
  (json) => `<think>\nPerhaps {"amount": 9}, or {"amount\n</think>\n\n${json}`,
];
const text = fc.oneof(
  fc.string(),
  fc.constantFrom('```', '</think>', '{"a": 1}', ',]', '// no', '/* no */', '\\', 'a\nb'),
);
const answers = fc.dictionary(text, fc.oneof(text, fc.integer(), fc.array(fc.dictionary(text, text))), { minKeys: 1 });
const settings = { seed: 1, numRuns: 300 };

test('no wrapping changes an answer', () => {
  fc.assert(
    fc.property(answers, fc.constantFrom(...WRAPPINGS), fc.constantFrom(0, 2), (answer, wrap, indent) => {
      expect(JSON.stringify(readAnswer(wrap(JSON.stringify(answer, null, indent))))).toBe(JSON.stringify(answer));
    }),
    settings,
  );
});

test('no part of an answer that broke off is taken for an answer', () => {
  fc.assert(
    fc.property(answers, fc.nat(), fc.constantFrom('', '```json\n', 'Here: '), (answer, cut, before) => {
      const json = JSON.stringify(answer);
      expect(() => readAnswer(before + json.slice(0, cut % json.length))).toThrow(/truncated|not JSON/);
    }),
    settings,
  );
});

test.each([
  ['{"amount": 1, // cents\n "to": ["a",], /* done */ }', { amount: 1, to: ['a'] }],
  ['{"text": "one\ntwo"}', { text: 'one\ntwo' }],
  ['Perhaps {"amount": 9}.</think>{"amount": 1}', { amount: 1 }],
  ['```json\n[1, 2]\n```', [1, 2]],
  ['Here: [{"amount": 1}]', [{ amount: 1 }]],
])('%j is read', (written, answer) => {
  expect(readAnswer(written)).toEqual(answer);
});

test.each([
  ['Either {"amount": 1} or {"amount": 2}', /more than one/],
  ['```json\n{"amount": 1}\n```\nOr rather:\n```json\n{"amount": 2}\n```', /more than one/],
  ['<think>Perhaps {"amount": 9}', /not JSON/],
  ['{"amount": 1,000}', /not JSON/],
  ['{refund: {"amount": 1}}', /not JSON/],
  ['Here: {"ids": [1, 12345678901234567890,]}', /12345678901234567890 in "ids.1"/],
])('%j is refused', (written, message) => {
  expect(() => readAnswer(written)).toThrow(message);
});
