import type { Client, WorkflowHandle } from '@temporalio/client';
import { expect, onTestFinished } from 'vitest';
import { z } from 'zod';
import { connect } from '../../client/index.js';
import type { AgentStats, Countersign } from '../../client/types.js';
import { type Job, job, task } from '../../index.js';
import { installRuntime, type RunningWorker, startWorker } from '../../worker/index.js';
import { memoryIdOf, taskQueueOf } from '../../workflows/core/protocol/names.js';
import { temporalAddress } from '../support/server.js';

installRuntime({ level: 'error' });

export const APPROVER = 'lead@example.com';
export const PATIENTLY = { timeout: 60_000, interval: 100 };

const input = z.object({ id: z.int(), forbidden: z.boolean().optional(), ask: z.boolean().optional() });
export type Input = z.infer<typeof input>;
type Draft = { amount: number };
export type Drafter = (input: Input, context: { signal: AbortSignal }) => Draft | Promise<Draft>;

export const good: Drafter = () => ({ amount: 1 });

/** One task, `write`. A draft of more than 100 is faulted, and only a run with `ask` waits for a person. */
export function draftingJob(name: string, agents: Record<string, Drafter>): Job<Input, Draft> {
  const draft = task({ name: 'write', input, output: z.object({ amount: z.int() }), agents, backoff: 1 });
  return job({
    name,
    input,
    steps: { draft },
    review: {
      checks: {
        too_much: ({ draft }) => draft.amount > 100,
        forbidden: { when: ({ input }) => input.forbidden === true, unfixable: true },
      },
    },
    confirm: { ask: () => 'Go ahead?', approvers: [APPROVER], policy: ({ input }) => (input.ask ? {} : 'auto') },
    action: { run: () => null },
  });
}

/** A worker that stops with the test at the latest. */
export async function serving(served: Job): Promise<RunningWorker> {
  const worker = await startWorker({ jobs: [served], address: temporalAddress() });
  onTestFinished(() => worker.stop());
  return worker;
}

/** A client that outlives the test's workers. */
export async function connected(): Promise<Countersign> {
  const client = await connect({ address: temporalAddress() });
  onTestFinished(() => client.close());
  return client;
}

export const memoryOf = (temporal: Client, name: string, runId?: string): WorkflowHandle =>
  temporal.workflow.getHandle(memoryIdOf(taskQueueOf(name)), runId);

/** The statistics of the job's first task, by agent. */
export async function agentsOf(client: Countersign, name: string): Promise<Record<string, AgentStats>> {
  const [stats] = await client.stats(name);
  return Object.fromEntries(stats?.tasks[0]?.agents.map((one) => [one.agent, one]) ?? []);
}

/** Outcomes reach the memory in the background. */
export const expectAgents = (client: Countersign, name: string, expected: Record<string, Partial<AgentStats>>) =>
  expect.poll(() => agentsOf(client, name), PATIENTLY).toMatchObject(expected);
