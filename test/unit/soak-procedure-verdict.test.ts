import { expect, test } from 'vitest';
import { ACTIONS, judgeProcedures } from '../soak/procedure-verdict.js';

const APPROVED = ['ann yes', 'bo yes'];
const UNDOING = [...APPROVED, 'cy undo'];

/** In the ledger, "-sso" is the undo of sso. An ending is a status, and then what the record says is done. */
function faultsOf(ledger, ending, lines = APPROVED) {
  const steps = ledger
    .split(' ')
    .map((step) => ({ ticket: 'P', name: step.replace('-', ''), undo: step.startsWith('-'), atMs: 1 }));
  const sent = lines.map((line) => line.split(' ')).map(([by, answer, name]) => ({ by, answer, name, atMs: 0 }));
  const [status, ...done] = ending?.split(' ') ?? [];
  const actions = ACTIONS.map((name) => ({ name, status: done.includes(name) ? 'done' : 'pending' }));
  const totals = judgeProcedures([{ input: { ticket: 'P' }, sent, record: status && { status, actions } }], steps);
  return Object.keys(totals).filter((fault) => totals[fault] > 0);
}

test.each([
  ['sso repo laptop mail', 'completed sso repo laptop mail', APPROVED],
  ['sso laptop mail', 'partly_done sso laptop mail', [...APPROVED, 'cy skip repo']],
  ['sso repo -repo -sso', 'undone', UNDOING],
])('clean: %s, ending %s', (ledger, ending, lines) => {
  expect(faultsOf(ledger, ending, lines)).toEqual([]);
});

test.each([
  ['repeatedSteps', 'sso repo sso', 'partly_done sso repo', APPROVED],
  ['repeatedSteps', 'sso -sso -sso', 'undone', UNDOING],
  ['stepsOutOfOrder', 'repo sso', 'partly_done sso repo', APPROVED],
  ['stepsOutOfOrder', 'sso laptop', 'partly_done sso laptop', APPROVED],
  ['stepsOutOfOrder', 'sso repo -sso -repo', 'undone', UNDOING],
  ['stepsOutOfOrder', 'sso -sso repo', 'partly_done repo', UNDOING],
  ['undoneWithoutBeingDone', 'sso -repo -sso', 'undone', UNDOING],
  ['unapprovedSteps', 'sso', 'partly_done sso', ['ann yes', 'ann yes']],
  ['unapprovedSteps', 'sso -sso', 'undone', APPROVED],
  ['untrueEndings', 'sso repo -repo', 'undone', UNDOING],
  ['untrueEndings', 'sso repo', 'partly_done sso', APPROVED],
  ['stuckProcedures', 'sso', undefined, APPROVED],
])('%s: %s, ending %s', (fault, ledger, ending, lines) => {
  expect(faultsOf(ledger, ending, lines)).toEqual([fault]);
});
