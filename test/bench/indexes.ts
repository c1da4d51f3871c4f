/** `npm run bench:indexes`: the embedded server's CPU time for a run, with its unused indexes dropped and kept. Linux only. */

import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { launch } from '../../worker/dev-server/launch.js';
import { resolveTemporal } from '../../worker/dev-server/resolve-temporal.js';
import { freePort } from '../../worker/ports.js';
import { newFolder, startSide, tunedServer, withSpread } from './sides/harness.js';

const [PASSES, RUNS, IN_FLIGHT] = [5, 48, 16];
/** A server writes its index a moment after a run has ended. */
const SETTLE_MS = 1500;

function cpuMsOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  return (Number(user) + Number(system)) * 10;
}

async function sideOn({ address, pid }, quick: boolean) {
  const { time, stop } = await startSide('./countersign.mjs', { address, quick });
  const measure = async () => {
    const before = cpuMsOf(pid);
    await time(RUNS, IN_FLIGHT);
    await sleep(SETTLE_MS);
    return (cpuMsOf(pid) - before) / RUNS;
  };
  await measure();
  return { measure, stop, cpuMs: [] };
}

const trimmed = await tunedServer();
const port = await freePort(0, 'Temporal');
const whole = { address: `127.0.0.1:${port}`, ...(await launch(await resolveTemporal(), newFolder(), port)) };
for (const quick of [true, false]) {
  const [dropped, kept] = [await sideOn(trimmed, quick), await sideOn(whole, quick)];
  for (let pass = 0; pass < PASSES; pass++) {
    for (const side of pass % 2 ? [kept, dropped] : [dropped, kept]) side.cpuMs.push(await side.measure());
  }
  const ratio = withSpread(dropped.cpuMs.map((ms, pass) => ms / kept.cpuMs[pass]));
  const times = `dropped ${withSpread(dropped.cpuMs)}, kept ${withSpread(kept.cpuMs)}`;
  console.log(`${quick ? 'Quick' : 'Ordinary'} tasks, CPU ms a run: ${times}. Ratio ${ratio}`);
  for (const side of [dropped, kept]) side.stop();
}
process.exit();
