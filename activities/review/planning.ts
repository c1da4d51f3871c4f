import { ApplicationFailure } from '@temporalio/common';
import type { PlanCall, Planned } from '../../workflows/core/protocol/activities.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { shorten } from '../../workflows/core/values/json.js';
import type { Job } from '../definitions/job.js';
import type { Router } from '../routing/router.js';
import { messageOf } from '../secrets.js';
import { firstChoice } from '../task/run-agent.js';
import { callPure } from './call-pure.js';
import { inputOf } from './checks.js';

async function callPlanner(job: Job, { input, problems, round }: PlanCall): Promise<string[]> {
  const { plan } = job;
  if (!plan) return job.spec.review.steps.map(({ name }) => name);
  const context = { input: await inputOf(job, input), problems, round };
  try {
    const steps: unknown = await callPure(() => plan(context));
    if (Array.isArray(steps) && steps.every((step) => typeof step === 'string')) return steps;
    throw new Error('It must return a list of step names.');
  } catch (error) {
    throw ApplicationFailure.nonRetryable(`The job's plan function failed. ${messageOf(error)}`);
  }
}

/** The round's plan, with the first agent and the expected time of each step that will run. */
export async function planRound(router: Router, job: Job, call: PlanCall): Promise<Planned> {
  const listed = call.plan ?? (await callPlanner(job, call));
  if (listed.length > BOUNDS.steps) {
    throw ApplicationFailure.nonRetryable(`The plan has ${listed.length} steps, over the limit of ${BOUNDS.steps}.`);
  }
  const nameOf = (step: string): string =>
    (!job.tasks.has(step) && Object.hasOwn(job.steps, step) && job.steps[step]?.name) || step;
  const plan = listed.map((step) => shorten(nameOf(step.trim()), BOUNDS.nameLength + 1));
  const reply: Planned = { plan, choices: {}, expectedMs: {} };
  const fresh = new Set(call.fresh);
  for (const name of new Set(plan)) {
    const task = job.tasks.get(name);
    if (!task || fresh.has(name)) continue;
    const choice = firstChoice(router, task, Object.hasOwn(call.faulted, name) ? call.faulted[name] : []);
    const expectedMs = plan.length > job.spec.review.concurrency ? router.expectedMs(name) : undefined;
    if (choice) reply.choices[name] = choice;
    if (expectedMs !== undefined) reply.expectedMs[name] = Math.ceil(expectedMs);
  }
  return reply;
}
