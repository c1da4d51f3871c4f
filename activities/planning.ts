import { ApplicationFailure } from '@temporalio/common';
import type { Call, Reply } from '../workflows/core/calls.js';
import { shorten } from '../workflows/core/json.js';
import { LIMITS } from '../workflows/core/limits.js';
import type { Job } from './define/job.js';
import { inputOf } from './review.js';
import { messageOf } from './secrets.js';
import type { Strategy } from './strategy.js';
import { firstChoice } from './tasks.js';

async function callPlanner(job: Job, { input, problems, round }: Call<'countersignPlan'>): Promise<string[]> {
  if (!job.plan) return job.spec.review.steps.map(({ name }) => name);
  const context = { input: inputOf(job, input), problems, round };
  try {
    const plan: unknown = await job.plan(context);
    if (Array.isArray(plan) && plan.every((step) => typeof step === 'string')) return plan;
    throw new Error('It must return a list of step names.');
  } catch (error) {
    throw ApplicationFailure.nonRetryable(`The job's plan function failed. ${messageOf(error)}`);
  }
}

/** The round's plan, with the first agent and the expected time of each step that will run. */
export async function planRound(
  strategy: Strategy,
  job: Job,
  call: Call<'countersignPlan'>,
): Promise<Reply<'countersignPlan'>> {
  const listed = call.plan ?? (await callPlanner(job, call));
  if (listed.length > LIMITS.steps) {
    throw ApplicationFailure.nonRetryable(`The plan has ${listed.length} steps, over the limit of ${LIMITS.steps}.`);
  }
  const nameOf = (step: string): string =>
    (!job.tasks.has(step) && Object.hasOwn(job.steps, step) && job.steps[step]?.name) || step;
  const plan = listed.map((step) => shorten(nameOf(step.trim()), LIMITS.nameLength + 1));
  const reply: Reply<'countersignPlan'> = { plan, choices: {}, expectedMs: {} };
  const fresh = new Set(call.fresh);
  for (const name of new Set(plan)) {
    const task = job.tasks.get(name);
    if (!task || fresh.has(name)) continue;
    const choice = firstChoice(strategy, task, Object.hasOwn(call.faulted, name) ? call.faulted[name] : []);
    const expectedMs = plan.length > job.spec.review.concurrency ? strategy.expectedMs(name) : undefined;
    if (choice) reply.choices[name] = choice;
    if (expectedMs !== undefined) reply.expectedMs[name] = Math.ceil(expectedMs);
  }
  return reply;
}
