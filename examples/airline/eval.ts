/** `npm run eval:airline -- --calls FILE --via WAY`: sends each call through a real agent, and prints what came of it. */

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { Command, Option } from 'commander';
import type { Countersign } from 'countersign/client';
import { startWorker } from 'countersign/worker';
import { withServer } from '../support/server.js';
import { type Agents, agentsVia } from './agents.js';
import { type Airline, subjectOf } from './airline.js';
import { type Call, readCalls } from './calls.js';
import { airlineGuards } from './guards.js';
import { installFrameworks } from './install-frameworks.js';
import { needsFrameworks, type Script, WAYS, type WayName } from './ways/way.js';

const IN_FLIGHT = 8;
const MOST_PAUSES = 10;

/** The call that is being made on each subject. Its facts are what the airline knows meanwhile. */
const current = new Map<string, Call>();
/** Every change is kept, repeats too, so that acting twice would show. */
const ledger: (Call | undefined)[] = [];
const airline: Airline = {
  factsOn: (subject) => (current.get(subject) as Call).facts,
  change: (subject) => `C-${ledger.push(current.get(subject))}`,
};
const guards = airlineGuards(airline);
const names = guards.map(({ name }) => name);

async function approve(client: Countersign, runId: string): Promise<void> {
  const open = (await client.get(runId)).requests.find(({ status }) => status === 'open');
  if (open) await client.answer({ runId, requestId: open.id, answer: 'yes', by: 'supervisor', channel: 'eval' });
}

/** Gives what the agent said in the end. Each time that it pauses, a supervisor approves and it is resumed. */
async function converse(client: Countersign, agents: Agents, script: Script): Promise<string> {
  const agent = await agents.of(script.conversation);
  let turn = await agent.start(script);
  for (let pauses = 0; 'saved' in turn; pauses++) {
    if (pauses === MOST_PAUSES) throw new Error(`The run ${turn.runId} is still pending.`);
    await approve(client, turn.runId);
    turn = await agent.resume(script, turn.saved);
  }
  await agent.close?.();
  return turn.said;
}

async function evaluate(calls: Call[], via: WayName, address: string, directory: string): Promise<void> {
  const { client, stop } = await startWorker({ jobs: guards, address, namespace: 'default' });
  const agents = await agentsVia(via, client, names, directory);

  // Calls on one subject have facts of their own, so they take turns.
  const turns = new Map<string, Promise<unknown>>();
  function send([index, call]: [number, Call]): Promise<[Call, string]> {
    const subject = subjectOf(call.arguments);
    const sending = Promise.resolve(turns.get(subject)).then(async (): Promise<[Call, string]> => {
      current.set(subject, call);
      const script = { conversation: `line-${index + 1}`, tool: call.tool, arguments: call.arguments };
      return [call, await converse(client, agents, script)];
    });
    turns.set(subject, sending);
    return sending;
  }

  const tally = { refused: 0, compared: 0, right: 0 };
  const results: AsyncIterable<[Call, string]> = Readable.from(calls.entries()).map(send, { concurrency: IN_FLIGHT });
  for await (const [call, said] of results) {
    const { id, expected } = call;
    const problems = [...new Set(said.match(/(?<= \[)\w+(?=\] )/g))];
    const acted = ledger.filter((entry) => entry === call).length;
    console.log(JSON.stringify({ id, problems, acted }));
    if (problems.length > 0) tally.refused++;
    else if (acted === 0) console.error(`${JSON.stringify(id)}: ${said}`);
    if (!expected) continue;
    tally.compared++;
    const isRight =
      `${problems.toSorted()}` === `${expected.problems.toSorted()}` && acted === (problems.length > 0 ? 0 : 1);
    if (isRight) tally.right++;
    else console.error(`${JSON.stringify(id)} differs: expected the problems ${JSON.stringify(expected.problems)}`);
  }
  await agents.stop();
  await stop();

  console.error(`${calls.length} calls through ${via}: ${tally.refused} refused, ${ledger.length} changes made.`);
  if (tally.compared > 0) console.error(`${tally.right} of ${tally.compared} as expected.`);
  if (tally.right < tally.compared) process.exitCode = 1;
}

const command = new Command('npm run eval:airline --')
  .option('--calls <file>', 'one tool call on each line', fileURLToPath(new URL('calls.jsonl', import.meta.url)))
  .addOption(new Option('--via <way>', 'how the agent reaches the guards').choices(WAYS).default('ai'))
  .parse();
const { calls: file, via } = command.opts<{ calls: string; via: WayName }>();

function readInput(): Call[] {
  try {
    // npm runs a script in the package's folder, and says where it was called from.
    return readCalls(resolve(process.env.INIT_CWD ?? '', file), names);
  } catch (error) {
    return command.error(`error: ${(error as Error).message}`, { exitCode: 2 });
  }
}

const calls = readInput();
if (needsFrameworks(via)) installFrameworks();
const directory = mkdtempSync(join(tmpdir(), 'countersign-airline-'));
process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
await withServer(({ address }) => evaluate(calls, via, address, directory));
