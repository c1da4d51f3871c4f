import { testRun } from 'countersign/testing';
import { beforeEach, expect, test } from 'vitest';
import { company } from '../../examples/offboarding/company.js';
import { offboarding } from '../../examples/offboarding/offboarding.js';

const input = { employee: 'e-17' };
const before = structuredClone(company);

beforeEach(() => void Object.assign(company, structuredClone(before)));

test('two stages approve, and all four actions run', async () => {
  const run = await testRun(offboarding, { input, action: 'real', answers: ['yes', 'yes'] });
  expect([run.status, run.action.approvedBy.length]).toEqual(['completed', 2]);
  expect([company.sso.size, company.teams.size, company.deletedMailboxes.size]).toEqual([0, 0, 1]);
});

test('an offline laptop stops the rest, and an undo puts everything back', async () => {
  company.laptop.online = false;
  const run = await testRun(offboarding, { input, action: 'real', answers: ['yes', 'yes', 'retry', 'undo'] });
  expect([run.status, run.reason]).toEqual(['undone', 'Undone: sso, teams. Not done: laptop, mailbox.']);
  expect(company).toEqual({ ...before, laptop: { online: false, locked: false } });
  expect(run.requests.at(-1).details).toEqual({ read_access: { signsIn: false, teams: [] } });
});

test('one action can be scripted to be lost, and is then settled and skipped', async () => {
  const run = await testRun(offboarding, {
    input,
    action: { teams: () => Promise.reject(new Error('Connection reset.')) },
    answers: ['yes', 'yes', 'not_done', { answer: 'skip', note: 'Done by hand.' }],
  });
  expect([run.status, run.reason]).toEqual(['partly_done', 'Done: sso, laptop, mailbox. Not done: teams.']);
  expect(company).toEqual(before);
});

test.each([
  [{ vpn() {} }, 'vpn'],
  [{ mailbox: { undo() {} } }, 'undo'],
  [{ sso: { run: 'real' } }, 'action.sso'],
])('a stand-in that would never be called is refused: %o', async (action, named) => {
  await expect(testRun(offboarding, { input, action })).rejects.toThrow(named);
});
