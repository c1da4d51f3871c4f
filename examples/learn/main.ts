import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Client } from '@temporalio/client';
import { connect, type TaskStats } from 'countersign/client';
import { TASK_QUEUE, withOwnWorker } from '../support/own-worker.js';
import { withServer } from '../support/server.js';
import { readFile, summarise } from './tasks.js';
import type { summariseFile } from './workflows.js';

const ROUNDS = 6;
const workflowsPath = fileURLToPath(new URL('workflows.ts', import.meta.url));

/** Each round is a workflow of its own. Returns the agents that it tried, in order. */
async function runRound(temporal: Client, round: number): Promise<string[]> {
  const { why, attempts, output } = await temporal.workflow.execute<typeof summariseFile>('summariseFile', {
    workflowId: `summary-${round}`,
    taskQueue: TASK_QUEUE,
    args: [{ file: 'report.txt', round }],
  });
  console.log(`Round ${round}: ${attempts[0]?.agent} goes first. ${why}`);
  for (const { agent, error } of attempts) console.log(`  ${agent} ${error ? `failed: ${error}` : `wrote: ${output}`}`);
  return attempts.map(({ agent }) => agent);
}

/** The worker reports to the memory about once a second, so the last attempts take a moment to be counted. */
async function statistics({ connection }: Client, attempts: number): Promise<TaskStats[]> {
  const client = await connect({ connection, namespace: 'default' });
  for (let left = 100; left > 0; left--, await delay(300)) {
    const tasks = (await client.stats(TASK_QUEUE))[0]?.tasks ?? [];
    if (tasks.find(({ task }) => task === summarise.name)?.attempts === attempts) return tasks;
  }
  throw new Error('The strategy memory has not counted every attempt.');
}

function printStatistics(tasks: TaskStats[]): void {
  console.log('\nWhat the strategy memory has learned:');
  for (const { task, agents } of tasks) {
    for (const { agent, attempts, successes, meanMs = 0, p95Ms = 0, recentErrors } of agents) {
      const times = `mean ${Math.round(meanMs)} ms, p95 ${Math.round(p95Ms)} ms`;
      const error = recentErrors[0] ? `, last error: ${recentErrors[0].message}` : '';
      console.log(
        `  ${task}${agents.length > 1 ? ` by ${agent}` : ''}: ${successes} of ${attempts} attempts succeeded, ${times}${error}`,
      );
    }
  }
}

async function learn(temporal: Client): Promise<object> {
  const tried: string[][] = [];
  for (let round = 1; round <= ROUNDS; round++) tried.push(await runRound(temporal, round));
  printStatistics(await statistics(temporal, tried.flat().length));
  return { firstAgents: tried.map(([first]) => first) };
}

export function main(): Promise<object> {
  const definitions = [readFile, summarise];
  return withServer(({ address }) => withOwnWorker({ address, workflowsPath, definitions }, learn));
}
