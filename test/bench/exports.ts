/**
 * `npm run bench:exports`: how `backtest` and `audit --verify` grow with an export. It is made of three real runs, copied
 * with other ids, customers and times, and signed again.
 */

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startWorker } from 'countersign/worker';
import { withServer } from '../../examples/support/server.js';
import { newSigner } from '../support/signing.js';
import { readCounts } from './counts.mjs';
import { refund } from './exports-job.mjs';
import { median, newFolder, rounded } from './sides/harness.js';

const { runs, passes } = readCounts({ runs: 10_000, passes: 1 });
const APART_MS = 5000;
const REPORT_USAGE = `data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`;
const { signFor, publicKey } = newSigner();
const folder = newFolder();

const signatureOn = (record, answer) => signFor(record, record.requests[0], answer);

/** Export lines of a run that needed nobody, one that was approved and one that was rejected. */
const samples = await withServer(async ({ address }) => {
  const { client, stop } = await startWorker({
    jobs: [refund],
    address,
    namespace: 'default',
    publicKeys: [publicKey],
  });
  const lines = [];
  for (const word of [undefined, 'approve', 'reject']) {
    const input = { order: 'ORDER#', customer: 'CUSTOMER#', cents: word ? 5000 : 50 };
    const { runId, result } = await client.start(refund, input, { requester: 'bot', key: `${word ?? 'auto'}-SERIAL` });
    for await (const record of word ? client.watch(runId) : []) {
      if (record.requests.length === 0) continue;
      const answer = { requestId: record.requests[0].id, answer: word, by: 'lead' };
      await client.answer({ runId, ...answer, signature: await signatureOn(record, answer) });
      break;
    }
    assert.equal((await result()).status, word === 'reject' ? 'rejected' : 'completed');
    for await (const line of client.audit({ runId })) lines.push(line);
  }
  await stop();
  return lines;
});

async function writeExport(size) {
  const file = join(folder, `${size}.jsonl`);
  for (let serial = 0; serial < size; serial++) {
    const text = samples[serial % samples.length]
      .replace(/SERIAL|(?<=ORDER|CUSTOMER)#/g, String(serial))
      .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (at) => new Date(Date.parse(at) - serial * APART_MS).toISOString());
    const record = JSON.parse(text);
    for (const answer of record.answers) answer.signature = await signatureOn(record, answer);
    appendFileSync(file, `${JSON.stringify(record)}\n`);
  }
  return file;
}

/** The command must succeed. Gives its report and what its process used. */
function command(...words) {
  const args = ['--import', REPORT_USAGE, 'dist/worker/main.js', ...words, '--json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  assert.equal(status, 0, stdout.slice(0, 2000) + stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split('\n').at(-1));
  return { report: JSON.parse(stdout), cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMiB: maxRSS / 1024 };
}

const keyFile = join(folder, 'countersign.pub');
writeFileSync(keyFile, publicKey);
const commands = {
  backtest(file, size) {
    const { report, ...used } = command('backtest', 'test/bench/exports-job.mjs', '--export', file);
    assert.deepEqual([report.runs, report.automatic, report.unjudged], [size, Math.ceil(size / 3), []]);
    return used;
  },
  'audit --verify'(file, size) {
    const { report, ...used } = command('audit', '--verify', file, '--key', keyFile, '--allow-automatic');
    assert.deepEqual([report.runs, report.signed], [size, Math.floor((size + 1) / 3)]);
    return used;
  },
};

// The smallest shows what it costs to start the command.
const sizes = [3, Math.ceil(runs / 10), runs];
const files = [];
for (const size of sizes) files.push(await writeExport(size));
console.log(`The largest export is ${rounded(statSync(files[2]).size / 2 ** 20)} MiB.`);
for (const [name, run] of Object.entries(commands)) {
  const turns = Array.from({ length: passes }, () => sizes.map((size, index) => run(files[index], size)));
  const rows = sizes.map((size, index) => {
    const typical = (field) => rounded(median(turns.map((turn) => turn[index][field])));
    return { runs: size, cpuMs: typical('cpuMs'), peakMiB: typical('peakMiB') };
  });
  const [start, tenth, all] = rows.map(({ cpuMs }) => cpuMs);
  const net = rounded((all - start) / (tenth - start));
  console.log(
    `${name}: ten times the runs take ${rounded(all / tenth)} times the CPU time, or ${net} without the start`,
  );
  console.table(rows);
}
