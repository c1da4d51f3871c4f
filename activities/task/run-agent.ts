import { Context } from '@temporalio/activity';
import { type ApplicationFailure, ApplicationFailureCategory } from '@temporalio/common';
import { type Call, FAILURES, type Reply, type TaskCall } from '../../workflows/core/protocol/activities.js';
import type { Attempt } from '../../workflows/core/protocol/record.js';
import {
  attemptsLeft,
  backoffBefore,
  costOf,
  failuresOf,
  outcomeOf,
  withLost,
} from '../../workflows/core/review/attempts.js';
import type { Choice } from '../../workflows/core/routing/outcome.js';
import type { Task } from '../definitions/task.js';
import { failure } from '../failure.js';
import { Heartbeats } from '../heartbeats.js';
import type { Router } from '../routing/router.js';
import { attempt } from './attempt.js';
import { countAttempt } from './metrics.js';

type History = Pick<Call<'countersignChoose'>, 'before' | 'faulted' | 'maxAttempts'>;

/** The agent to try next, among those that have attempts left. */
export function chooseAgent(router: Router, task: Task, { before, faulted, maxAttempts }: History): Choice | undefined {
  const agents = Object.keys(task.agents).filter((agent) => attemptsLeft(before, agent, maxAttempts) > 0);
  if (agents.length === 0) return undefined;
  const choice = router.choose({
    task: task.name,
    agents,
    after: [...faulted, ...failuresOf(before)],
    weights: task.weights,
  });
  return choice && (task.spec.agent === undefined ? choice : { agent: choice.agent, why: '' });
}

export function firstChoice(router: Router, task: Task, faulted: History['faulted'] = []): Choice | undefined {
  if (task.spec.agent !== undefined) return undefined;
  return chooseAgent(router, task, { before: [], faulted, maxAttempts: task.spec.maxAttempts });
}

/** With a delay, Temporal tries the same agent again. Without one, the workflow goes on to another. */
function attemptFailed(message: string, attempts: Attempt[], nextRetryDelay?: number): ApplicationFailure {
  const nonRetryable = nextRetryDelay === undefined;
  const category = ApplicationFailureCategory.BENIGN;
  return failure({ message, type: FAILURES.attempt, details: [attempts], nonRetryable, nextRetryDelay, category });
}

/** One attempt, after the `earlier` ones of the same turn. It is counted, and reported to the router. */
export async function tryAgent(
  router: Router,
  task: Task,
  call: TaskCall,
  earlier: Attempt[] = [],
): Promise<Reply<'countersignTask'>> {
  const { agent, before, faulted } = call;
  const run = Object.hasOwn(task.agents, agent) ? task.agents[agent] : undefined;
  if (!run) throw attemptFailed(`"${task.name}" no longer has the agent ${agent}.`, earlier);
  // Nobody has asked the router about a task's only agent yet.
  const unasked = task.spec.agent !== undefined && before.length + earlier.length === 0;
  if (unasked && !chooseAgent(router, task, call)) throw attemptFailed(`An operator has disabled ${agent}.`, earlier);

  const { attempt: latest, fact } = await attempt(task, run, call);
  countAttempt(task.name, latest);
  const attempts = [...earlier, latest];
  const all = [...before, ...attempts];
  const outcome = fact && call.reviewed ? undefined : outcomeOf({ task: task.name, attempts: all }, faulted);
  if (outcome) router.report(outcome);
  return { fact, attempts };
}

/** One attempt of an agent's turn. Temporal's history keeps only the last failure, so heartbeats carry the others. */
export async function runAgent(router: Router, task: Task, call: TaskCall): Promise<Reply<'countersignTask'>> {
  const activity = Context.current();
  const { agent, before, budgetLeft = Infinity } = call;
  const earlier = withLost(activity.info.heartbeatDetails ?? [], agent, activity.info.attempt - 1);
  Heartbeats.current().carry(earlier);
  const { fact, attempts } = await tryAgent(router, task, call, earlier);
  if (fact || activity.info.isLocal) return { fact, attempts };

  const all = [...before, ...attempts];
  const message = `${agent}: ${attempts.at(-1)?.error}`;
  const mayRetry =
    attemptsLeft(all, agent, call.maxAttempts) > 0 && (task.spec.source || costOf(attempts) < budgetLeft);
  if (!mayRetry || chooseAgent(router, task, { ...call, before: all })?.agent !== agent)
    throw attemptFailed(message, attempts);
  Heartbeats.current().carry(attempts);
  Heartbeats.current().beat();
  throw attemptFailed(message, attempts, backoffBefore(all, agent, task.spec));
}
