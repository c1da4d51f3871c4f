import type { Problem } from '../protocol/record.js';
import type { ReviewSpec, TaskSpec } from '../protocol/spec.js';
import { quoted } from '../values/options.js';

const MOST_PROBLEMS = 20;

/** A job with nothing to plan, choose or order runs its steps as they are declared. */
export const needsPlanning = ({ planner, steps, concurrency }: ReviewSpec): boolean =>
  planner !== undefined || steps.length > concurrency || steps.some(({ agent }) => agent === undefined);

/** Whether a worker runs ahead through these steps, and plans as it goes. */
export const runsAhead = (steps: TaskSpec[]): boolean => steps.some(({ quick }) => quick);

/** What is wrong with a plan. With any problem, none of it runs. */
export function planProblems(plan: string[], { steps, draft, planner }: ReviewSpec): Problem[] {
  const isNeeded = ({ optional = [] }: TaskSpec, need: string): boolean =>
    !optional.includes(need) || plan.includes(need);
  const needsOf = new Map(steps.map((one) => [one.name, one.needs.filter((need) => isNeeded(one, need))]));
  const step = typeof planner === 'object' ? planner.name : undefined;
  const problems: Problem[] = [];
  const earlier = new Set<string>();
  for (const name of plan) {
    const needs = needsOf.get(name);
    const unmet = needs?.filter((need) => !earlier.has(need)) ?? [];
    if (!needs) problems.push({ code: 'unknown_step', message: `The job has no step ${quoted(name)}.`, step });
    if (unmet.length > 0) {
      problems.push({ code: 'step_out_of_order', message: `"${name}" needs "${unmet.join('", "')}" before it.`, step });
    }
    earlier.add(name);
  }
  if (plan.at(-1) !== draft)
    problems.unshift({ code: 'no_draft', message: `The plan must end with "${draft}".`, step });
  return problems.slice(0, MOST_PROBLEMS);
}
