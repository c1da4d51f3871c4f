import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import type { ActionAttempt } from '../../workflows/core/protocol/acting.js';
import { type Call, FAILURES } from '../../workflows/core/protocol/activities.js';
import type { Problem } from '../../workflows/core/protocol/record.js';
import type { Executor } from '../../workflows/core/review/executor.js';
import { factOf, markStale, sourceNames } from '../../workflows/core/review/facts.js';
import { runSteps, type StepsRun } from '../../workflows/core/review/steps.js';
import type { Registry } from '../definitions/registry.js';
import type { Router } from '../routing/router.js';
import { chooseAgent, tryAgent } from '../task/run-agent.js';

/** A fault of the job as a problem for a person. Anything else is thrown on, and the attempt is made again. */
export function problemOf(error: unknown, code: string): Problem {
  if (!(error instanceof ApplicationFailure)) throw error;
  const known = { [FAILURES.changed]: 'job_changed', [FAILURES.policy]: 'policy_failed' }[error.type ?? ''];
  return { code: known ?? code, message: error.message, unfixable: true };
}

/** Each side gets a copy, as it would from Temporal, so that no source or check can change another's data. */
const copyOf = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

/** Reads the sources that a draft rests on, as its review did, but within this activity. */
export function readSources(registry: Registry, router: Router, attempt: ActionAttempt): Promise<StepsRun> {
  const { spec, input, facts } = attempt;
  const steps = spec.steps.filter(({ source, name }) => source && (spec.guard || factOf(facts, name)));
  const choose = (call: Call<'countersignChoose'>): unknown => chooseAgent(router, registry.task(call), call) ?? null;
  const executor: Executor = {
    call: async (_choose, call) => choose(call as Call<'countersignChoose'>) as never,
    takeTurn: async (_spec, call) => copyOf(await tryAgent(router, registry.task(call), copyOf(call))),
    sleep: (ms) => Context.current().sleep(ms),
    now: Date.now,
    problemOf,
  };
  return runSteps(executor, {
    spec,
    steps,
    input,
    facts: markStale(facts, sourceNames(steps)),
    label: 'before acting',
  });
}
