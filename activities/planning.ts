import { ApplicationFailure } from '@temporalio/common';
import type { PlanCall, Planned } from '../workflows/core/calls.js';
import { shorten } from '../workflows/core/json.js';
import { LIMITS } from '../workflows/core/limits.js';
import { needsPlanning } from '../workflows/core/plan.js';
import type { Job } from './define/job.js';
import { inputOf } from './review.js';
import { messageOf } from './secrets.js';
import type { Strategy } from './strategy.js';
import { firstChoice } from './tasks.js';
import { within } from './within.js';

const PLAN_AHEAD_MS = 1000;

async function callPlanner(job: Job, { input, problems, round }: PlanCall): Promise<string[]> {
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
export async function planRound(strategy: Strategy, job: Job, call: PlanCall): Promise<Planned> {
  const listed = call.plan ?? (await callPlanner(job, call));
  if (listed.length > LIMITS.steps) {
    throw ApplicationFailure.nonRetryable(`The plan has ${listed.length} steps, over the limit of ${LIMITS.steps}.`);
  }
  const nameOf = (step: string): string =>
    (!job.tasks.has(step) && Object.hasOwn(job.steps, step) && job.steps[step]?.name) || step;
  const plan = listed.map((step) => shorten(nameOf(step.trim()), LIMITS.nameLength + 1));
  const reply: Planned = { plan, choices: {}, expectedMs: {} };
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

/** A plan for a round that has not begun. If that is slow or fails, the round asks for its plan itself. */
export async function planAhead(strategy: Strategy, job: Job, call: PlanCall): Promise<Planned | undefined> {
  const { review } = job.spec;
  if (!needsPlanning(review) || typeof review.planner === 'object') return undefined;
  const planning = strategy.ready().then(() => planRound(strategy, job, call));
  return within(PLAN_AHEAD_MS, planning).catch(() => undefined);
}
