/** `npm run eval:retail -- --shop DIR --cases FILE`: runs each case, and prints what the ledger then holds. */

import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { type Notice, requestsOnly } from 'countersign';
import type { Countersign, RunRecord } from 'countersign/client';
import { startWorker } from 'countersign/worker';
import { withServer } from '../support/server.js';
import { careful, type Drafter, hasty } from './agents.js';
import { type Case, readCases, readShop } from './files.js';
import { describeModel, modelDrafter } from './model.js';
import { retailJob } from './retail.js';
import type { Refund, Shop } from './shop.js';

const OWN_SHOP = fileURLToPath(new URL('shop', import.meta.url));
const IN_FLIGHT = 16;
const NOTHING: Refund = { refund_cents: 0, refund_to: null };

/** Approves every confirmation, and rejects anything else that a run asks. */
async function decide(client: Countersign, { runId, request }: Notice): Promise<void> {
  const answer = request.kind === 'confirmation' ? 'yes' : 'no';
  await client.answer({ runId, requestId: request.id, answer, by: 'evaluator', channel: 'eval' });
}

async function evaluate(shop: Shop, cases: Case[], address: string, model?: Drafter): Promise<void> {
  // Every payment is kept, repeats too, so that paying twice would show.
  const ledger = new Map<string, Refund[]>();
  const retail = retailJob({
    shop,
    pay: (refund, key) => void ledger.set(key, [...(ledger.get(key) ?? []), refund]),
    agents: model && { model, hasty, careful },
    tell: requestsOnly((notice): Promise<void> => decide(client, notice)),
  });
  const { client, stop } = await startWorker({ jobs: [retail], address, namespace: 'default' });
  const run = async ([index, one]: [number, Case]): Promise<[Case, RunRecord]> => {
    const { result } = await client.start(retail, one.request, {
      key: `case-${index + 1}`,
      requester: 'support-agent',
    });
    return [one, await result()];
  };

  const tally = { compared: 0, right: 0, revised: 0, cases: 0, payments: 0 };
  const allRounds: RunRecord['rounds'] = [];
  const results: AsyncIterable<[Case, RunRecord]> = Readable.from(cases.entries()).map(run, { concurrency: IN_FLIGHT });
  for await (const [{ request, expected }, { action, rounds, requests }] of results) {
    const payments = ledger.get(action?.idempotencyKey ?? '') ?? [];
    const refund_cents = payments.reduce((sum, payment) => sum + payment.refund_cents, 0);
    const { refund_to } = payments[0] ?? NOTHING;
    console.log(JSON.stringify({ id: request.id, refund_cents, refund_to }));
    tally.payments += payments.length;
    allRounds.push(...rounds);
    if (rounds.length > 1) tally.revised++;
    if (requests.some(({ kind }) => kind === 'case')) tally.cases++;
    if (!expected) continue;
    tally.compared++;
    if (expected.refund_cents === refund_cents && expected.refund_to === refund_to) tally.right++;
    else console.error(`${JSON.stringify(request.id)} differs: expected ${JSON.stringify(expected)}`);
  }
  await stop();

  const strays = [...ledger.values()].flat().length - tally.payments;
  console.error(
    `${cases.length} requests: ${tally.payments} paid, ${tally.cases} became cases, ${tally.revised} revised.`,
  );
  if (model) console.error(describeModel(allRounds));
  if (tally.compared > 0) console.error(`${tally.right} of ${tally.compared} as expected.`);
  if (strays > 0) console.error(`${strays} payments belong to no run's recorded action.`);
  if (strays > 0 || tally.right < tally.compared) process.exitCode = 1;
}

const command = new Command('npm run eval:retail --')
  .option('--shop <directory>', 'holds orders.json and users.json', OWN_SHOP)
  .option('--cases <file>', 'one request on each line', resolve(OWN_SHOP, 'cases.jsonl'))
  .option('--model-url <url>', 'an OpenAI-compatible server whose model also drafts; its key is MODEL_API_KEY')
  .option('--model <name>', 'the name of that model', 'local')
  .parse();

function readInput(): [Shop, Case[], Drafter | undefined] {
  const { shop, cases, modelUrl, model } = command.opts<{
    shop: string;
    cases: string;
    modelUrl?: string;
    model: string;
  }>();
  // npm runs a script in the package's folder, and says where it was called from.
  const typed = (path: string): string => resolve(process.env.INIT_CWD ?? '', path);
  try {
    if (!modelUrl && command.getOptionValueSource('model') === 'cli') throw new Error('--model needs --model-url.');
    return [readShop(typed(shop)), readCases(typed(cases)), modelUrl ? modelDrafter(modelUrl, model) : undefined];
  } catch (error) {
    return command.error(`error: ${(error as Error).message}`, { exitCode: 2 });
  }
}

const [shop, cases, model] = readInput();
await withServer(({ address }) => evaluate(shop, cases, address, model));
