import { expect, test } from 'vitest';
import { inWords, questionOf } from '../../client/inbox/web/words.js';

test.each([
  [
    'The draft failed the check overPaid. The draft failed the check iban.v2.',
    'The draft failed the check “Over paid”. The draft failed the check “iban.v2”.',
  ],
  ['lead overrode too_late, no_id: see ticket_9: fine', 'lead overrode “Too late”, “No ID”: see ticket_9: fine'],
  ['Only 500 was paid to acme_ltd.\u202e', 'Only 500 was paid to acme_ltd.[U+202E]'],
])('%j reads %j', (stored, shown) => {
  expect(inWords(stored)).toBe(shown);
});

test('a question that people approve is never reworded', () => {
  const question = 'Send "The draft failed the check too_late. Sorry"?';
  expect(questionOf({ kind: 'confirmation', question })).toBe(question);
});
