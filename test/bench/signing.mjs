/** `node test/bench/signing.mjs`, after a build: the CPU time that signing adds to one answer, with no server. */

import { sign, verify } from 'node:crypto';
import { noteShown, readShown } from '../../dist/client/inbox/shown.js';
import { newKey, publicPartOf } from '../../dist/client/signing/keys.js';
import { digest, signerOf, verifierOf } from '../../dist/client/signing/signatures.js';
import { isAbout, isSignedAs, matterOf } from '../../dist/workflows/core/approval/signed.js';

const [ROUNDS, EACH] = [7, 200];
const key = newKey();
const publicKey = publicPartOf(key);
const [signer, verifier] = [signerOf(key), verifierOf([publicKey])];
const place = { namespace: 'default', runId: 'refund/O-17' };
const request = { id: 'k7m2x9qp', status: 'open', kind: 'confirmation', question: 'Refund 150 for O-17?', quorum: 1 };
const answer = { requestId: request.id, answer: 'approve', by: 'lead@example.com', groups: ['finance'] };

const [secrets, person] = [{ secret: 's'.repeat(32), signingKey: key }, { name: answer.by }];

function recordWith(lineCount) {
  const lines = Array.from({ length: lineCount }, (_, line) => ({ sku: `SKU-${line}`, cents: 1999, shipped: true }));
  const run = { runId: place.runId, key: 'O-17', requests: [request] };
  return { ...run, draft: { orderId: 'O-17', amount: 150 }, facts: { order: { lines } }, evidence: ['order:O-17'] };
}

/** The inbox's page and its signature, the run's verification, and the action's. */
async function oneAnswer(record) {
  const shown = readShown(secrets, person, { ...place, ...answer }, noteShown(secrets, person, record)[request.id]);
  const signature = await signer(place, answer, shown);
  const counts = isSignedAs(await verifier.read(signature), place, answer, matterOf(record, digest), digest);
  if (!counts || !isAbout(await verifier.read(signature), place, matterOf(record, digest))) throw new Error('Refused.');
}

function bare() {
  const message = Buffer.alloc(500);
  const signature = sign(null, message, key);
  for (const _ of [1, 2]) verify(null, message, publicKey, signature);
}

const [small, large] = [recordWith(20), recordWith(400)];
const sides = {
  'Ed25519 alone': bare,
  '1 KiB of facts': () => oneAnswer(small),
  '18 KiB of facts': () => oneAnswer(large),
};

const times = Object.fromEntries(Object.keys(sides).map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, side] of Object.entries(sides)) {
    const before = process.cpuUsage();
    for (let count = 0; count < EACH; count++) await side();
    const { user, system } = process.cpuUsage(before);
    times[name].push((user + system) / 1000 / EACH);
  }
}
const medians = Object.entries(times).map(([name, ms]) => [name, ms.toSorted((a, b) => a - b)[ROUNDS >> 1]]);
for (const [name, ms] of medians)
  console.log(`${name.padEnd(18)}${ms.toFixed(2)} ms of CPU for each answer, ${(ms / medians[0][1]).toFixed(1)}×`);
