/** `npm run bench -- [--json] [--passes 7]`: the refund job and guard beside the same flows written by hand on Temporal. */

import { parseArgs } from 'node:util';
import { compare, median, rounded, startSide, stockServer, tunedServer, withSpread } from './sides/harness.js';

const { values } = parseArgs({ options: { json: { type: 'boolean' }, passes: { type: 'string', default: '7' } } });

const address = process.env.COUNTERSIGN_TEST_ADDRESS || (await tunedServer()).address;
const sides = {
  ordinary: await startSide('./countersign.mjs', { address, quick: false }),
  'by hand': await startSide('./by-hand.mjs', { address }),
  quick: await startSide('./countersign.mjs', { address, quick: true }),
  'by hand, stock server': await startSide('./by-hand.mjs', await stockServer()),
  guard: await startSide('./guard.mjs', { address, amount: 120 }),
  'guard by hand': await startSide('./by-hand.mjs', { address, amount: 120, flow: 'guardedRefund' }),
};
const figures = await compare(sides, { passes: Number(values.passes), alone: 7, loaded: 96 });

const over = (these, those) => these.map((value, pass) => value / those[pass]);
const throughput = (ours, theirs) => over(figures[ours].perSecond, figures[theirs].perSecond);
const latency = (ours, theirs) => over(figures[theirs].latencyMs, figures[ours].latencyMs);
const ratios = {
  ordinaryThroughput: [throughput('ordinary', 'by hand'), 2],
  quickThroughput: [throughput('quick', 'by hand'), 2.5],
  quickLatency: [latency('quick', 'by hand'), 2.2],
  outOfBoxThroughput: [throughput('quick', 'by hand, stock server'), 6],
  outOfBoxLatency: [latency('quick', 'by hand, stock server'), 24],
  guardThroughput: [throughput('guard', 'guard by hand'), 3],
  guardLatency: [latency('guard', 'guard by hand'), 2],
};

for (const [key, [passes, target]] of Object.entries(ratios)) {
  console.log(
    `${key.padEnd(28)}${withSpread(passes).padEnd(24)}target ${target}${median(passes) < target ? ', missed' : ''}`,
  );
}
const medians = Object.entries(ratios).map(([key, [passes]]) => [key, rounded(median(passes))]);
if (values.json) console.log(JSON.stringify(Object.fromEntries(medians)));
process.exit();
