import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { testRun } from 'countersign/testing';
import { startWorker } from 'countersign/worker';
import { beforeEach, expect, test } from 'vitest';
import { bank, payout } from '../../examples/payout/payout.js';
import { refund } from '../../examples/refund/refund.js';
import { ledger } from '../../examples/refund/shop.js';
import { temporalAddress } from '../support/server.js';

const finance = (by, answer, note) => ({ by, answer, note, groups: ['finance'] });
const pay = (input, answers) => testRun(payout, { input, answers, action: 'real' });

beforeEach(() => {
  bank.balance = 500_000;
});

test('a payout over the balance takes an override and two people from finance', async () => {
  const answers = [finance('one', 'override', 'Agreed advance'), finance('one', 'yes'), finance('two', 'yes')];
  const { action } = await pay({ account: 'open', cents: 600_000 }, answers);
  expect([action.approvedBy, [...bank.transfers.values()]]).toEqual([['one', 'two'], [600_000]]);
});

test('an approved payout past the daily limit becomes a case', async () => {
  bank.balance = 2_000_000;
  const run = await pay({ account: 'open', cents: 1_000_001 }, [finance('one', 'yes'), finance('two', 'yes')]);
  expect([run.status, run.rounds.at(-1).problems[0].code, bank.balance]).toEqual([
    'needs_human',
    'over_limit',
    2_000_000,
  ]);
});

test('a small payout needs nobody, and a closed account refuses it', async () => {
  expect(await pay({ account: 'closed', cents: 2000 })).toMatchObject({ status: 'action_failed', requests: [] });
});

test('a script starts a run, answers it and reads its result', async () => {
  const address = temporalAddress();
  const worker = await startWorker({ jobs: [refund], address });
  const env = { ...process.env, TEMPORAL_ADDRESS: address, NO_COLOR: '1', FORCE_COLOR: '0' };
  const { stdout } = await promisify(execFile)('npx', ['jiti', 'examples/refund/script.ts'], { env }).finally(
    worker.stop,
  );
  expect([stdout, [...ledger.values()]]).toEqual(['completed 120\n', [{ orderId: 'O-17', amount: 120 }]]);
});
