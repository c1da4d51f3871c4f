import { expect, test } from 'vitest';
import { gate } from '../support/refunds.js';
import { served } from '../support/served.js';

const QUICK = { order: { quick: true }, draft: { quick: true } };

// One test, so that they wait out the limit together.
test('a function that never answers is named in the case, and its worker still stops', async () => {
  const checks = (hang) => ({ review: { checks: { fine: () => false, stuck: hang, later: hang } } });
  const kinds = [
    ['The check "stuck" failed to run.', checks],
    ['The check "stuck" failed to run.', (hang) => ({ ...checks(hang), ...QUICK })],
    ["The job's plan function failed.", (plan) => ({ plan })],
    ["The job's confirm.ask failed.", (ask) => ({ confirm: { ask } })],
    ["The job's confirm.policy failed.", (policy) => ({ confirm: { policy, approvers: ['lead'] } })],
  ];
  const trials = kinds.map(async ([named, options]) => {
    const called = gate();
    const { start, stopWorker } = await served(options(() => new Promise(called.open)));
    const run = await start();
    await called.opened;
    const { kind, question } = await run.asked();
    expect([kind, question]).toEqual(['case', expect.stringContaining(`${named} It gave no answer within 9 seconds.`)]);
    expect(question).not.toContain('later');
    await stopWorker();
  });
  await Promise.all(trials);
});
