import { ApplicationFailure } from '@temporalio/common';
import { type Call, type Calls, FAILURES, type Reply } from '../workflows/core/protocol/activities.js';
import type { Preparation } from '../workflows/core/protocol/start.js';
import { canonical, type Json } from '../workflows/core/values/json.js';
import { attemptAction, changeClaim } from './action/attempt-action.js';
import { lookUp } from './action/call-action.js';
import type { Services } from './action/services.js';
import { verifyAnswer } from './action/signatures.js';
import type { Job } from './definitions/job.js';
import type { Registry } from './definitions/registry.js';
import { findEarlier } from './find-earlier.js';
import { notify } from './notices/notify.js';
import { checkEdit } from './review/check-edit.js';
import { checkRound } from './review/check-round.js';
import { planRound } from './review/planning.js';
import { runAhead } from './review/run-ahead.js';
import type { Router } from './routing/router.js';
import { messageOf } from './secrets.js';
import { chooseAgent, firstChoice, runAgent } from './task/run-agent.js';

export type Activities = { [Name in keyof Calls]: (call: Call<Name>) => Promise<Reply<Name>> };

async function prepare(job: Job, input: Json): Promise<Preparation> {
  try {
    return { ...(await job.prepare(input as never)), queue: job.queue };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

async function describeJob(
  job: Job,
  { input, whole }: Call<'countersignDescribeJob'>,
): Promise<Reply<'countersignDescribeJob'>> {
  const prepared = input === undefined && !whole ? undefined : await prepare(job, input as Json);
  if (prepared && whole && job.spec.review.guard) {
    if ('error' in prepared) return { ...job.spec, invalid: prepared.error };
    return canonical(prepared.input) === canonical(input) ? job.spec : { ...job.spec, parsed: prepared.input };
  }
  if (prepared && 'error' in prepared) throw ApplicationFailure.nonRetryable(prepared.error, FAILURES.input);
  if (!whole || job.actions.length > 0) return job.spec;
  throw ApplicationFailure.nonRetryable(
    `"${job.name}" has no confirm and action, so only planExecuteReview can run it.`,
    FAILURES.input,
  );
}

/** Everything that Countersign's workflows call. All of users' code runs in here. */
export function createActivities(registry: Registry, router: Router, services: Services): Activities {
  const informed =
    <Given, Returned>(activity: (call: Given) => Returned | Promise<Returned>) =>
    (call: Given): Promise<Returned> =>
      router.ready().then(() => activity(call));
  const activities: Activities = {
    countersignPrepare: async ({ job, inputs }) =>
      Promise.all(inputs.map((input) => prepare(registry.job(job), input))),
    countersignDescribe: async ({ job }) => ({ ...registry.job(job).describe(), queue: registry.job(job).queue }),
    countersignFindEarlier: (call) => findEarlier(registry, services, call),
    countersignDescribeJob: async (call) => ({
      ...(await describeJob(registry.job(call.job), call)),
      signed: services.verifier && true,
    }),
    async countersignDescribeTask(address) {
      await router.ready();
      const task = registry.task(address);
      const keys = Object.fromEntries(Object.entries(task.needs).map(([key, { name }]) => [key, name]));
      return { spec: task.spec, choice: firstChoice(router, task), keys };
    },
    countersignPlan: informed((call) => planRound(router, registry.job(call.job), call)),
    countersignChoose: informed((call) => chooseAgent(router, registry.task(call), call) ?? null),
    countersignTask: informed((call) => runAgent(router, registry.task(call), call)),
    countersignRunAhead: (work) => runAhead((name, call) => activities[name](call), work),
    countersignCheck: async (call) => checkRound(router, registry.job(call.job), call),
    countersignCheckEdit: async (call) => checkEdit(registry.job(call.job), call),
    async countersignReport({ outcomes }) {
      for (const outcome of outcomes) router.report(outcome);
      return null;
    },
    countersignNotify: async (call) => notify(registry.job(call.notice.job), call),
    countersignAttemptAction: (call) => attemptAction({ registry, router, services }, call),
    countersignVerify: (call) => verifyAnswer(services.verifier, call),
    countersignKeep: (call) => changeClaim(services, call),
    countersignLookup: async (call) => lookUp(registry.job(call.job), call),
  };
  return activities;
}
